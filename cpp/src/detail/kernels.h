#pragma once

#include <cstddef>
#include <cstdint>

#include "shadefit/detail/compile.h"
#include "shadefit/simd/isa.h"

namespace shadefit::detail_maps {

/// One level along a row of samples. Positions are in tiles.
struct SampledLine {
  /// RGBA.
  const std::uint16_t* texels;
  texture::Size size;
  texture::Wraps wraps;
  /// The value of each 8-bit code; null for the stored values themselves.
  const float* values;
  Vec2<double> start;
  Vec2<double> step;
  float weight;
};

/// Adds weight * the bilinear samples to three planes, each of `pitch` values.
template <simd::Isa>
void add_samples(const SampledLine& line, std::size_t pitch, float* planes);

/// With J the blend's slope in s, replaces `t` by J (t - blend) and `d` by J^2.
template <simd::Isa>
void linearise_row(Operator op, const float* s, float* t, float* d, std::size_t count);

inline constexpr std::size_t kBlocksAtOnce = 16;

/// The last index of each array is the block.
struct Bc1Group {
  float t[3][16][kBlocksAtOnce];
  float d[3][16][kBlocksAtOnce];
  /// By channel and end, in 5, 6 and 5 bits.
  float ends[3][2][kBlocksAtOnce];
  /// Thirds of the way from the first end to the second.
  float thirds[16][kBlocksAtOnce];
};

template <simd::Isa>
void refine_bc1_group(Operator op, bool is_srgb, Bc1Group& group);

}  // namespace shadefit::detail_maps
