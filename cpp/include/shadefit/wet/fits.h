// Wet albedo in two or three ops a channel, and the material that uses it.
#pragma once

#include "shadefit/fit/contest.h"
#include "shadefit/products/settings.h"
#include "shadefit/wet/reference.h"

namespace shadefit::wet {

struct Liquid {
  double n_liquid = 4.0 / 3.0;
  double n_solid = 1.5;
  /// 1 - g of the wet grains over that of the dry ones, where g is the mean cosine of scattering.
  double k = 0.235;

  void each_setting(this auto& self, auto visit) {
    visit("n_liquid", self.n_liquid, kLiquidIndices);
    visit("n_solid", self.n_solid, kSolidIndices);
    visit("k", self.k, closed(0.01, 1));
  }
};

enum class Model { film, porous };

/// A model's albedo over the dry one, in 2 or 3 ops, against Naughty Dog's square. It is exact at
/// both ends.
fit::Contest fit_albedo(Model model, int ops, const Liquid& liquid = {});

/// Such a fit as a shader function of an RGB albedo and a wetness.
expr::Formula wetting_of(Model model, int ops, const fit::Fit& fit);

/// Least squares on measured albedos. The film model fits `trapped` and the porous one `k`. Given
/// the liquid's absorption per mm at each sample, either also fits the `path` through it in mm.
fit::Fit fit_measurements(Model model, const Column& dry, const Column& wet,
                          const Column& absorption, const Liquid& liquid = {});

}  // namespace shadefit::wet
