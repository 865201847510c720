// Occlusion and shadows of a height field, from the horizon of each texel.
#pragma once

#include <span>

#include "shadefit/math/vec.h"

namespace shadefit::effects {

struct HeightField {
  /// Row by row.
  std::span<const float> heights;
  std::size_t width;
  /// Of a texel, in the heights' unit.
  double texel_size;
  /// Otherwise nothing lies beyond its edges.
  bool tiles;
};

/// The share of a uniform sky's irradiance on level ground that the horizons within `radius` leave.
void ambient_occlusion(const HeightField& field, double radius, int directions,
                       std::span<float> out);

/// The share of a light that reaches each texel. l is (right, down the rows, up), and `softness`
/// the light's angular diameter.
void contact_shadow(const HeightField& field, const Vec3<double>& l, double softness,
                    std::span<float> out);

}  // namespace shadefit::effects
