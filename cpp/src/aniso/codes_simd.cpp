#include "texture/bc7_lines.h"
// The formulas find xsimd's functions only if it comes first.
#include "aniso/codes.h"
#include "shadefit/aniso/lobe.h"

namespace shadefit::aniso {
namespace {

using texture::Code;
using texture::F;
using texture::kGroup;

/// A lobe's total variation from another follows the relative errors of its two alphas, and its
/// shear. Masking and the highlight's length follow alpha itself, so a difference in alpha counts
/// besides: this many times over, which makes 0.02 as bad as 15%.
constexpr double kAbsoluteWeight = 8.0;
/// Past this difference in alpha the error climbs steeply, so that no texel pays for the rest.
constexpr double kGlaring = 0.08;

/// A texel's true lobe, and how far codes are from it.
class LobeGoal {
 public:
  LobeGoal() = default;
  LobeGoal(const Vec3<F>& matrix, bool is_compact, bool fits_plainly = false)
      : code((is_compact ? encode_compact(matrix) : encode_matrix(matrix)) * 255.0),
        is_compact_(is_compact),
        fits_plainly_(fits_plainly) {
    const Axes<F> axes = principal_axes(matrix);
    alpha_ = sqrt(Vec2<F>{axes.alpha_t_sq, axes.alpha_b_sq});
    weight_ = sqrt(1.0 / square(alpha_) + square(kAbsoluteWeight));
    glare_weight_ = 1.0 / (kGlaring * weight_);
    direction_ = axes.direction;
    const auto& [c, s] = direction_;
    // The shear is the off-diagonal entry, on the lobe's own axes, of whichever matrix is stored.
    const Vec2<F> root = sqrt(alpha_);
    const F gain = is_compact ? (root.x + root.y) * (alpha_.x + alpha_.y) : F(1.0);
    shear_ = Vec3<F>{-c * s, c * c - s * s, c * s} * (sqrt(0.5) * gain / (alpha_.x * alpha_.y));
  }

  /// The weighted errors of alpha_t and alpha_b, and the shear.
  [[nodiscard]] Vec3<F> misses(const Code& other) const {
    const Vec3<F> texel = other * (1.0 / 255);
    const Vec3<F> stored =
        is_compact_ ? Vec3<F>{texel.x, texel.y - kCompactZero, texel.z} : decode_matrix(texel);
    const Axes<F> axes = principal_axes(stored);
    const Vec2<F> values{axes.alpha_t_sq, axes.alpha_b_sq};
    const Vec2<F> alpha = is_compact_ ? max(square(values), kMinAlpha) : sqrt(values);
    const Vec2<F> off = (alpha - alpha_) * weight_;
    return {off.x, off.y, dot(shear_, stored)};
  }

  [[nodiscard]] F error(const Code& other) const {
    const Vec3<F> miss = misses(other);
    const F glare = max(square(miss.x * glare_weight_.x), square(miss.y * glare_weight_.y));
    return dot(miss, miss) + square(square(glare));
  }

  /// error(code + step) is about step . metric step, unless the codes are to be fitted plainly.
  [[nodiscard]] Symmetric<F> metric() const {
    if (fits_plainly_) {
      return {splat<3>(F(1.0)), splat<3>(F(0.0))};
    }
    const Code t = code * (1.0 / 255);
    const F correlation = 2.0 * t.y - 1.0;
    const auto gradient = [&](const Vec3<F>& by_entry) {
      const Code through_decoding{2.0 * by_entry.x * t.x + by_entry.y * correlation * t.z,
                                  2.0 * by_entry.y * t.x * t.z,
                                  2.0 * by_entry.z * t.z + by_entry.y * correlation * t.x};
      const Code g = (is_compact_ ? by_entry : through_decoding) * (1.0 / 255);
      return Symmetric<F>::outer(g, g);
    };
    const auto& [c, s] = direction_;
    const Vec2<F> scale = weight_ * (is_compact_ ? 2.0 * sqrt(alpha_) : 0.5 / alpha_);
    return gradient(Vec3<F>{c * c, 2.0 * c * s, s * s} * scale.x)
        .plus(gradient(Vec3<F>{s * s, -2.0 * c * s, c * c} * scale.y), F(1.0))
        .plus(gradient(shear_), F(1.0));
  }

  /// Before rounding.
  Code code;

 private:
  bool is_compact_ = false;
  bool fits_plainly_ = false;
  Vec2<F> alpha_, weight_, glare_weight_, direction_;
  Vec3<F> shear_;
};

Code best_code(const LobeGoal& goal) {
  Code best = per_lane(texture::rounded, goal.code);
  const Vec3<F> limit = abs(goal.misses(best));
  F least = dot(limit, limit);
  for (int corner = 0; corner < 8; ++corner) {
    const Code step{F(corner & 1), F(corner >> 1 & 1), F(corner >> 2)};
    const Code code = min(floor(goal.code) + step, 255.0);
    const Vec3<F> miss = abs(goal.misses(code));
    const auto better = (dot(miss, miss) < least) & (miss.x <= limit.x) & (miss.y <= limit.y);
    best = select(better, code, best);
    least = select(better, dot(miss, miss), least);
  }
  return best;
}

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL void choose_codes(bool is_compact, const float (&matrices)[3][kGroup],
                                  float (&codes)[3][kGroup]) {
  for (std::size_t at = 0; at < kGroup; at += F::size) {
    const LobeGoal goal(texture::load_vector(matrices[0] + at, kGroup), is_compact);
    texture::store_vector(best_code(goal), codes[0] + at, kGroup);
  }
}

template <simd::Isa>
SHADEFIT_KERNEL void refit_lobes(bool is_compact, bool fits_plainly, texture::BlockGroup& group) {
  texture::refit_blocks(
      group, [&](const Vec3<F>& matrix) { return LobeGoal(matrix, is_compact, fits_plainly); });
}

template void choose_codes<simd::kIsa>(bool, const float (&)[3][kGroup], float (&)[3][kGroup]);
template void refit_lobes<simd::kIsa>(bool, bool, texture::BlockGroup&);

}  // namespace shadefit::aniso
