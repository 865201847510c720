#pragma once

#include <cstdint>

#include "shadefit/simd/isa.h"

namespace shadefit::slab {

/// Each walker traces its own paths with its own random numbers, so SIMD width does not matter.
inline constexpr int kWalkers = 16;
inline constexpr int kKernelLayers = 8;

/// Ring i, from 1 on, starts at the radius 2^(kFirstOctave + i / kRingsPerOctave).
inline constexpr int kRings = 128;
inline constexpr int kRingsPerOctave = 6;
inline constexpr int kFirstOctave = -9;

enum class Kind : std::uint8_t {
  smooth_surface,
  surface,
  fibres,
  constant_fibres,
  medium,
  lambert,
  ggx
};

/// What all the shots of a call have in common.
struct Plan {
  Kind kinds[kKernelLayers];
  int layers;
  int max_events;
  bool has_light;
  bool has_view;
  bool has_surface;
};

using Lanes = float[kWalkers];

struct LayerLanes {
  Lanes colour[3];
  /// The fibres' axis; a medium's g, second g and second share; or a surface's relative index.
  Lanes shape[3];
  Lanes thickness;
  Lanes alpha;
  /// 1 / the square of the index at the top of the layer. Radiance shrinks by this on its way out.
  Lanes thinning;
};

struct alignas(64) Walkers {
  LayerLanes layers[kKernelLayers];
  Lanes light[3];
  Lanes view[3];
  Lanes paths;
  std::uint32_t random[4][kWalkers];
};

/// Sums over each walker's paths, for the albedo, the BRDF and the transmittance, in RGB.
struct alignas(64) Tally {
  Lanes sums[3][3];
  Lanes squares[3][3];
};

struct RingTally {
  Lanes sums[kRings][3];
};

/// `rings` may be null.
template <simd::Isa>
void trace_paths(const Plan& plan, const Walkers& walkers, Tally& tally, RingTally* rings);

}  // namespace shadefit::slab
