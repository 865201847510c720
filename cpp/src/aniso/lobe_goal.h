// For *_simd.cpp files: how far a texel's codes, which run to 255, are from its true lobe.
#pragma once

#include "simd/batch.h"
// The formulas find xsimd's functions only if it comes first.
#include "shadefit/aniso/moments.h"

namespace shadefit::aniso {
namespace {

using F = simd::Batch<float>;
using Code = Vec3<F>;

/// The narrow axis shows its errors most, as bands in the highlight.
constexpr double kNarrowWeight = 2.0;
constexpr double kShearWeight = 0.5;
/// Errors are relative to alpha plus this: no light is small enough to show less.
constexpr double kAlphaFloor = 0.01;

inline F rounded(const F& x) { return floor(x + 0.5); }

/// A texel's true lobe.
class Goal {
 public:
  Goal() = default;
  explicit Goal(const Vec3<F>& matrix) : code(encode_matrix(matrix) * 255.0) {
    const Axes<F> axes = principal_axes(matrix);
    alpha_ = sqrt(Vec2<F>{axes.alpha_t_sq, axes.alpha_b_sq});
    weight_ = Vec2<F>{F(1.0), F(kNarrowWeight)} / (alpha_ + kAlphaFloor);
    direction_ = axes.direction;
    const auto& [c, s] = direction_;
    shear_ = Vec3<F>{-c * s, c * c - s * s, c * s} *
             (weight_.x * weight_.y * (kShearWeight / kNarrowWeight));
  }

  [[nodiscard]] F error(const Code& other) const {
    const Vec3<F> matrix = decode_matrix(other * (1.0 / 255));
    const Vec2<F> off = (alphas(matrix) - alpha_) * weight_;
    return dot(off, off) + square(dot(shear_, matrix));
  }

  /// Green fixes a thin lobe's aspect ratio only coarsely. Scaling red and blue shares the error
  /// between the axes, which also keeps the highlight's peak closer.
  [[nodiscard]] Code with_green(const F& green) const {
    const Vec2<F> got = alphas(decode_matrix(Code{code.x, green, code.z} * (1.0 / 255))) * weight_;
    const F scale = clamp(dot(got, alpha_ * weight_) / dot(got, got), 0.7, 1.3);
    return {code.x * scale, green, code.z * scale};
  }

  /// error(code + step) is about step . metric step.
  [[nodiscard]] Symmetric<F> metric() const {
    const Code t = code * (1.0 / 255);
    const F correlation = 2.0 * t.y - 1.0;
    const auto gradient = [&](const Vec3<F>& by_entry) {
      const Code g = Code{2.0 * by_entry.x * t.x + by_entry.y * correlation * t.z,
                          2.0 * by_entry.y * t.x * t.z,
                          2.0 * by_entry.z * t.z + by_entry.y * correlation * t.x} *
                     (1.0 / 255);
      return Symmetric<F>::outer(g, g);
    };
    const auto& [c, s] = direction_;
    const Vec2<F> scale = 0.5 * weight_ / alpha_;
    return gradient(Vec3<F>{c * c, 2.0 * c * s, s * s} * scale.x)
        .plus(gradient(Vec3<F>{s * s, -2.0 * c * s, c * c} * scale.y), F(1.0))
        .plus(gradient(shear_), F(1.0));
  }

  /// Before rounding.
  Code code;

 private:
  static Vec2<F> alphas(const Vec3<F>& matrix) {
    const Axes<F> axes = principal_axes(matrix);
    return sqrt(Vec2<F>{axes.alpha_t_sq, axes.alpha_b_sq});
  }

  Vec2<F> alpha_, weight_, direction_;
  Vec3<F> shear_;
};

}  // namespace
}  // namespace shadefit::aniso
