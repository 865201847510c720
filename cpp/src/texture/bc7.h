// Fits opaque BC7 blocks, with one line through RGB and with two.
#pragma once

#include "shadefit/simd/isa.h"
#include "shadefit/texture/blocks.h"

namespace shadefit::texture {

/// Blocks per call of a kernel.
inline constexpr std::size_t kGroup = 16;

/// A BC7 mode with one line through RGB for each subset of its texels.
struct Bc7Mode {
  int number;
  int subsets;
  /// Stored for each channel, without the parity bit.
  int endpoint_bits;
  int index_bits;
  bool ends_share_parity;
};

inline constexpr Bc7Mode kBc7Modes[] = {
    {6, 1, 7, 4, false}, {3, 2, 7, 2, false}, {1, 2, 6, 3, true}};

/// BC7's partitions into two subsets, from its specification. Bit i is the subset of texel i.
inline constexpr std::uint16_t kPartitions[64] = {
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80,
    0xe800, 0xffe8, 0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310,
    0x3100, 0x8cce, 0x088c, 0x3110, 0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa,
    0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696, 0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc,
    0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720, 0xc936, 0x936c, 0x39c6,
    0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};

/// The last index of each array is the block.
struct BlockGroup {
  float goals[16][3][kGroup];
  /// The codes of the best block so far, which a kernel updates.
  float decoded[16][3][kGroup];
  bool has_decoded;
  /// Of the best block, once a kernel has run.
  float error[kGroup];

  /// The best entry of kBc7Modes, which stays -1 until one beats the given `decoded`.
  float mode[kGroup];
  float partition[kGroup];
  /// By subset, end and channel, with the parity bit last.
  float endpoints[2][2][3][kGroup];
  float indices[16][kGroup];
};

/// For goals that are codes from 0 to 255.
template <simd::Isa>
void refit_texels(BlockGroup& group);

/// As `store`, for RGBA8 `codes` in whole blocks. A block of one code is
/// stored exactly. `refit` fits the others to `goals`, or to the codes if there are no goals.
Image<float> store_bc7(const Image<std::uint8_t>& codes, Size size, const Image<float>& goals,
                       const std::function<void(BlockGroup&)>& refit, std::span<std::uint8_t> bytes,
                       const BlockEncoder& encoder);

}  // namespace shadefit::texture
