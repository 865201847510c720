#pragma once

#include "shadefit/math/vec.h"

namespace shadefit {

/// A symmetric 3x3 matrix.
template <class T>
struct Symmetric {
  /// xx, yy, zz.
  Vec3<T> diagonal;
  /// xy, xz, yz.
  Vec3<T> mixed;

  [[nodiscard]] Vec3<T> times(const Vec3<T>& v) const {
    return {diagonal.x * v.x + mixed.x * v.y + mixed.y * v.z,
            mixed.x * v.x + diagonal.y * v.y + mixed.z * v.z,
            mixed.y * v.x + mixed.z * v.y + diagonal.z * v.z};
  }

  /// The 2x2 matrix that it has in the plane of a frame.
  template <class Plane>
  [[nodiscard]] Vec3<T> within(const Plane& frame) const {
    const Vec3<T> along = times(frame.tangent);
    return {dot(along, frame.tangent), dot(along, frame.bitangent),
            dot(times(frame.bitangent), frame.bitangent)};
  }

  [[nodiscard]] Symmetric plus(const Symmetric& other, const T& weight) const {
    return {diagonal + other.diagonal * weight, mixed + other.mixed * weight};
  }

  /// (a b^T + b a^T) / 2, for a and b that are parallel or are summed both ways round.
  static Symmetric outer(const Vec3<T>& a, const Vec3<T>& b) {
    return {a * b, {a.x * b.y, a.x * b.z, a.y * b.z}};
  }
};

}  // namespace shadefit
