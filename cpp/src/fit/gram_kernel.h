#pragma once

#include <cstddef>

#include "shadefit/simd/isa.h"

namespace shadefit::fit {

/// Sums are kept in this many lanes at every SIMD width, so they round alike on every processor.
inline constexpr std::size_t kGramLanes = 8;

/// A block of points for one output. `count` is a multiple of kGramLanes.
struct GramBlock {
  /// The model's value, then its derivatives. The kernel overwrites them.
  double* const* rows;
  std::size_t row_count;
  const double* target;
  const double* weight;
  const double* root_mass;
  std::size_t count;
  double inverse_scale;
  int power;
  /// Only values below the target count.
  bool one_sided;
};

/// With e the weighted error and r = (e, de/dc...), adds mass |e|^(power - 2) r r^T to the lower
/// triangle in `sums`, which holds kGramLanes values per entry.
template <simd::Isa>
void accumulate_gram(const GramBlock& block, double* sums);

}  // namespace shadefit::fit
