// What the effects share. Unit v and l point away from the surface, and in tangent space z is the
// normal.
#pragma once

#include "shadefit/expr/trace.h"

namespace shadefit::effects {

template <class T, int N>
Vec2<T> xy(const Vec<T, N>& v) {
  return {v.x, v.y};
}

template <class T>
Vec3<T> normal_from_slope(const Vec2<T>& lean) {
  return normalize(Vec3<T>{lean.x, lean.y, T(1.0)});
}

template <class T>
Vec3<T> refracted(Vec3<T> travel, Vec3<T> n, T eta) {
  SHADER_FUNCTION(refracted, travel, n, eta);
  ABOUT("A direction of travel after a face whose normal opposes it; eta is n_from / n_to.",
        published, "Snell's law");
  LET(c, -dot(travel, n));
  return eta * travel + (eta * c - safe_sqrt(1.0 - eta * eta * (1.0 - c * c))) * n;
}

}  // namespace shadefit::effects
