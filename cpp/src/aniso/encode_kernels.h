#pragma once

#include <cstddef>
#include <cstdint>

#include "shadefit/simd/isa.h"

namespace shadefit::aniso {

/// Texels or blocks per call.
inline constexpr std::size_t kGroup = 16;

template <simd::Isa>
void choose_group_codes(const float (&matrices)[3][kGroup], bool by_error,
                        float (&codes)[3][kGroup]);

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

/// The last index of each array is the block.
struct BlockGroup {
  float matrices[16][3][kGroup];
  float decoded[16][3][kGroup];
  /// 0 or 1, in the modes that have two.
  float subset[16][kGroup];

  /// The best entry of kBc7Modes, or -1 if none beats `decoded`.
  float mode[kGroup];
  /// By subset, end and channel, with the parity bit last.
  float endpoints[2][2][3][kGroup];
  float indices[16][kGroup];
};

template <simd::Isa>
void refine_group(BlockGroup& group);

}  // namespace shadefit::aniso
