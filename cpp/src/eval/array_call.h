// A tape over strided, broadcast arrays.
#pragma once

#include <functional>
#include <numeric>

#include "shadefit/eval/formula.h"

namespace shadefit::expr {

inline std::size_t points_in(std::span<const std::size_t> shape) {
  return std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies());
}

struct ArrayJob {
  const GuardedTape* program;
  /// Its schedule with no uniform inputs, if there is one at hand.
  const Schedule* all_varying;
  std::span<const std::size_t> shape;
  std::span<const Strided> inputs;
  std::span<const Strided> outputs;
  Element precision;
  std::span<const TextureView> textures;
  /// Throws for the first bad point in a run of them, if one is bad. The shape may have length 1 in
  /// place of some of the caller's axes.
  std::function<void(std::span<const std::size_t> shape, std::size_t begin, std::size_t count)>
      explain;
};

/// Work that depends only on a much smaller, broadcast array is done first, at that array's size.
void run(const ArrayJob& job);

/// Does every step at every point, but for those that depend only on single values.
void run_pointwise(const ArrayJob& job);

}  // namespace shadefit::expr
