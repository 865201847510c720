#pragma once

#include <cstdint>

#include "shadefit/simd/isa.h"

namespace shadefit::fuzz {

inline constexpr int kSlabLanes = 17;
/// Each walker traces its own paths with its own random numbers, so SIMD width does not matter.
inline constexpr int kWalkers = 16;

struct alignas(64) Walkers {
  float arguments[kSlabLanes][kWalkers];
  float paths[kWalkers];
  std::uint32_t random[4][kWalkers];
  /// Sums over the paths: RGB albedo, its squares, RGB BRDF, and its squares.
  float sums[12][kWalkers];
};

template <simd::Isa>
void trace_paths(Walkers& walkers, int max_events, bool uniform_light);

}  // namespace shadefit::fuzz
