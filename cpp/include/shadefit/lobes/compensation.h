// The light that a single-scattering lobe loses, as a second lobe.
#pragma once

#include "shadefit/lobes/grid.h"
#include "shadefit/lobes/lobe.h"

namespace shadefit::lobes {

struct Compensation {
  std::vector<GridTexture> textures;
  /// The BRDF to add, from the texture, l, v, the parameters and the mean Fresnel colour.
  expr::Formula formula;
  /// How far the two lobes together are from an albedo of 1, at worst over random views.
  double furnace_error;
};

/// The lobe of Kulla and Conty 2017, for a lobe with F = 1. Throws std::invalid_argument if its
/// table would need more than four axes.
Compensation energy_compensation(const Lobe& lobe);

}  // namespace shadefit::lobes
