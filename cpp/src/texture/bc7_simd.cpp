#include "texture/bc7_lines.h"

namespace shadefit::texture {
namespace {

/// A texel whose plain squared error counts.
struct PlainGoal {
  PlainGoal() = default;
  PlainGoal(const Code& stored) : code(stored) {}

  [[nodiscard]] F error(const Code& other) const { return dot(other - code, other - code); }
  [[nodiscard]] static Symmetric<F> metric() { return {splat<3>(F(1.0)), splat<3>(F(0.0))}; }

  Code code;
};

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL void refit_texels(BlockGroup& group) {
  refit_blocks(group, [](const Vec3<F>& code) { return PlainGoal(code); });
}

template void refit_texels<simd::kIsa>(BlockGroup&);

}  // namespace shadefit::texture
