#pragma once

#include <cstddef>

#include "shadefit/simd/isa.h"
#include "shadefit/texture/channel.h"

namespace shadefit::texture {

/// row = weight * the channel's row y, or row += that if `adds`.
template <simd::Isa, class Real>
void load_row(const Channel& channel, int y, double weight, bool adds, Real* row);

/// to[i] = from[index[i]]. With no `index`, to[i] = from[2 i].
template <simd::Isa, class Real>
void pick(const Real* from, const int* index, std::size_t count, Real* to);

/// The arrays of a Taps.
struct TapsView {
  const int* index;
  const double* weight;
  std::size_t size;
  int count;
  bool halves;
};

inline TapsView view_of(const Taps& taps) {
  return {taps.index.data(), taps.weight.data(), static_cast<std::size_t>(taps.size), taps.count,
          taps.halves};
}

template <simd::Isa, class Real>
void apply_taps(const TapsView& taps, const Real* from, Real* to);

/// From `channels` rows that start `pitch` apart, to texels.
template <simd::Isa, class Real>
void interleave(const Real* rows, std::size_t pitch, std::size_t channels, std::size_t count,
                Real* texels);

/// Texels from planes in [0, 1], rounded to nearest. NaN becomes 0.
template <simd::Isa, class Code>
void quantise(const float* rows, std::size_t pitch, std::size_t channels, std::size_t count,
              Code* texels);

}  // namespace shadefit::texture
