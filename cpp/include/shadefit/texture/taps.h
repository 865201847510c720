// Resampling along one axis, as lists of weighted source texels.
#pragma once

#include <cstddef>
#include <vector>

#include "shadefit/math/texture.h"

namespace shadefit::texture {

/// Output i is the sum over k < count of weight[k * size + i] * input[index[k * size + i]].
struct Taps {
  int size = 0;
  int count = 0;
  std::vector<int> index;
  std::vector<double> weight;
  /// Output i is the mean of inputs 2i and 2i + 1.
  bool halves = false;

  [[nodiscard]] std::size_t at(int tap, int output) const {
    return static_cast<std::size_t>(tap) * size + output;
  }
};

/// Each input counts by the area that it shares with the output.
Taps box_taps(int from, int to);

/// A triangle two texels of the coarser grid wide. When magnifying, this is bilinear filtering.
Taps tent_taps(int from, int to, Wrap wrap);

Taps nearest_taps(int from, int to);

}  // namespace shadefit::texture
