#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "shadefit/simd/isa.h"

namespace shadefit::lights {

/// A function of the squared chord between two directions is a line between knots. The knots are
/// the floats with six bits of fraction, from 2^-24 to 4, so a shift finds the line.
struct Line {
  float intercept, slope;
};
inline constexpr unsigned kKnotShift = 17;
inline constexpr float kFirstKnot = 0x1p-24F;
inline constexpr std::uint32_t kKnotBias = std::bit_cast<std::uint32_t>(kFirstKnot) >> kKnotShift;
inline constexpr std::size_t kKnots = 26 * 64 + 2;

/// Light that is treated as coming from one direction.
struct Source {
  float direction[3];
  float flux[3];
};

inline constexpr int kTileSide = 8;
inline constexpr int kTileTexels = kTileSide * kTileSide;

struct alignas(64) Tile {
  float directions[3][kTileTexels];
  float colours[3][kTileTexels];
};

/// Sets each texel's colour to the sum of the fluxes under the kernel. The result has the same bits
/// on every instruction set.
template <simd::Isa>
void gather_sources(const Line* kernel, const Source* sources, std::size_t count, Tile& tile);

}  // namespace shadefit::lights
