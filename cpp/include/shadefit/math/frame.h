// Directions and the frames around them.
#pragma once

#include "shadefit/expr/trace.h"

namespace shadefit {

/// The direction with this cosine to the unit vector `axis`, turned by `azimuth` about it.
template <class T>
Vec3<T> direction_about(Vec3<T> axis, T cosine, T azimuth) {
  SHADER_FUNCTION(direction_about, axis, cosine, azimuth);
  ABOUT("A direction from its polar cosine and azimuth about an axis.", published,
        "the frame of Duff et al. 2017");
  LET(side, sign_of(axis.z));
  LET(k, -1.0 / (side + axis.z));
  LET(skew, k * axis.x * axis.y);
  LET(tangent, Vec3<T>{1.0 + side * k * axis.x * axis.x, side * skew, -side * axis.x});
  LET(bitangent, Vec3<T>{skew, side + k * axis.y * axis.y, -axis.y});
  LET(sine, safe_sqrt(1.0 - cosine * cosine));
  return sine * (cos(azimuth) * tangent + sin(azimuth) * bitangent) + cosine * axis;
}

template <class T>
Vec3<T> sample_sphere(Vec2<T> xi) {
  SHADER_FUNCTION(sample_sphere, xi);
  ABOUT("A uniform direction from two uniform numbers.", published, "Archimedes' projection");
  LET(z, 1.0 - 2.0 * xi.x);
  LET(radius, safe_sqrt(1.0 - z * z));
  LET(azimuth, 2.0 * kPi * xi.y);
  return {radius * cos(azimuth), radius * sin(azimuth), z};
}

/// The mirror image of `u` about the unit vector `m`; both point away from the mirror.
template <class T>
Vec3<T> mirror(const Vec3<T>& u, const Vec3<T>& m) {
  return 2.0 * dot(u, m) * m - u;
}

}  // namespace shadefit
