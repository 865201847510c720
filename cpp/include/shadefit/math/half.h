#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace shadefit {

inline constexpr double kLargestHalf = 65504.0;

/// The nearest IEEE half-precision value; infinite past 65504. It has no branch, so loops over it
/// become SIMD.
inline double round_to_half(double value) {
  constexpr std::uint64_t kExponent = 0x7ffULL << 52U;
  const auto power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & kExponent);
  // Adding a number this large pushes out all but the eleven bits that a half keeps.
  const double shift = std::min(std::max(power, 0x1p-14), 0x1p16) * 0x1.8p42;
  const double nearest = (value + shift) - shift;
  return std::abs(nearest) > kLargestHalf ? nearest * INFINITY : nearest;
}

}  // namespace shadefit
