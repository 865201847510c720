// The steps of compiling a target that have kernels of their own.
#pragma once

#include "shadefit/detail/compile.h"

namespace shadefit::detail_maps {

/// A texture's stored values as RGBA16, which is fine enough for the palettes of BC4 and BC5.
struct Mips {
  Mips(std::span<const texture::Size> sizes, bool holds_srgb, texture::Wraps sampler);

  /// Fills some rows from channels that hold just those rows. Channels that are missing repeat.
  void put(std::size_t level, texture::Rows rows, texture::Channels channels) const;

  /// What trilinear filtering gives at the texel centres of some rows of an image of this size.
  [[nodiscard]] texture::Image<float> sample(const Placement& placement, texture::Size size,
                                             texture::Rows rows) const;

  std::vector<texture::Image<std::uint16_t>> levels;
  bool is_srgb;
  texture::Wraps wraps;
};

/// Improves the (height, width) map `s`, so that its bilinear magnification over `d` gives the
/// least squared error against `t`.
void solve_magnified(Operator op, const texture::Channel& t, const texture::Channel& d,
                     texture::Wraps wraps, texture::Size size, float* s);

/// Moves the endpoints and indices of s's BC1 blocks to lower the error after the blend.
void refine_bc1(Operator op, bool is_srgb, const texture::Image<float>& t,
                const texture::Image<float>& d, std::span<std::uint8_t> blocks);

}  // namespace shadefit::detail_maps
