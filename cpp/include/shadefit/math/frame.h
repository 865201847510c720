// Directions and the frames around them.
#pragma once

#include "shadefit/expr/trace.h"

namespace shadefit {

template <class T>
struct Frame {
  Vec3<T> u, v, n;
};

/// An orthonormal frame about a unit vector (Duff et al. 2017).
template <class T>
Frame<T> frame_about(const Vec3<T>& n) {
  LET(side, sign_of(n.z));
  LET(k, T(-1.0) / (side + n.z));
  LET(skew, k * n.x * n.y);
  return {{T(1.0) + side * k * n.x * n.x, side * skew, -side * n.x},
          {skew, side + k * n.y * n.y, -n.y},
          n};
}

/// The direction with this cosine to the unit vector `axis`, turned by `azimuth` about it.
template <class T>
Vec3<T> direction_about(Vec3<T> axis, T cosine, T azimuth) {
  SHADER_FUNCTION(direction_about, axis, cosine, azimuth);
  ABOUT("A direction from its polar cosine and azimuth about an axis.", published,
        "the frame of Duff et al. 2017");
  const Frame<T> frame = frame_about(axis);
  LET(tangent, frame.u);
  LET(bitangent, frame.v);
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
