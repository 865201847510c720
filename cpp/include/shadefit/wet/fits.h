// Wet albedo in two or three ops a channel, and the material that uses it.
#pragma once

#include "shadefit/fit/contest.h"

namespace shadefit::wet {

struct Liquid {
  double n_liquid = 4.0 / 3.0;
  double n_solid = 1.5;
  double k = 0.235;
};

enum class Model { film, porous };

/// A model's albedo over the dry one, in 2 or 3 ops, against Naughty Dog's square. It is exact at
/// both ends.
fit::Contest fit_albedo(Model model, int ops, const Liquid& liquid = {});

/// The shader functions of one liquid.
struct Wetting {
  explicit Wetting(const Liquid& liquid = {});

  /// Film then porous, each in 2 and then 3 ops.
  std::vector<fit::Contest> fits;
  /// Each fit for RGB with a wetness, and last of all wet_surface.
  std::vector<expr::Formula> formulas;
};

/// Least squares on measured albedos. The film model fits `trapped` and the porous one `k`. Given
/// the liquid's absorption per mm at each sample, either also fits the `path` through it in mm.
fit::Fit fit_measurements(Model model, const Column& dry, const Column& wet,
                          const Column& absorption, const Liquid& liquid = {});

}  // namespace shadefit::wet
