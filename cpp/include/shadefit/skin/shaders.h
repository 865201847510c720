// The functions of the skin header that need no profile.
#pragma once

#include "shadefit/eval/formula.h"
#include "shadefit/skin/tensor.h"

namespace shadefit::skin {

template <class T>
Vec3<T> ambient_light(Vec3<T> band_0, Vec3<T> band_1, Vec3<T> band_2, Vec3<T> z_1, Vec3<T> z_2) {
  SHADER_FUNCTION(ambient_light, band_0, band_1, band_2, z_1, z_2);
  ABOUT(
      "Irradiance / pi after scattering. Each band is that of the radiance SH, evaluated at the "
      "normal, and each z comes from the ambient LUT.",
      reconstructed, "Patry 2020, slide 107");
  return max(band_0 + (2.0 / 3.0) * z_1 * band_1 + 0.25 * z_2 * band_2, 0.0);
}

std::vector<expr::Formula> shader_formulas();

/// For preparing meshes; a shader has no use for them.
std::vector<expr::Formula> mesh_formulas();

}  // namespace shadefit::skin
