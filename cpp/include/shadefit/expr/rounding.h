// The number formats of a GPU.
#pragma once

#include "shadefit/expr/tape.h"
#include "shadefit/math/half.h"
#include "shadefit/math/range.h"

namespace shadefit::expr {

enum class Precision { float32, half };

struct Format {
  /// The gap between 1 and the next value.
  double epsilon;
  /// A GPU may flush smaller values to zero.
  double smallest_normal;
  double largest;
};

constexpr Format format_of(Precision precision) {
  return precision == Precision::half ? Format{0x1p-10, 0x1p-14, kLargestHalf}
                                      : Format{0x1p-23, 0x1p-126, 0x1.fffffep127};
}

inline double rounded(double value, Precision precision) {
  return precision == Precision::half ? round_to_half(value) : static_cast<float>(value);
}

/// The gap between the format's values at this one.
double gap_at(double value, Precision precision);

/// The format's nearest value that is not below this one (direction 1), or not above it (-1).
double rounded_towards(double value, double direction, Precision precision);

/// The format's nearest value within the range, or the value itself if the range holds none.
double rounded_within(double value, const Range& range, Precision precision);

/// Every half in the range, rising.
std::vector<double> halves_in(const Range& range);

Tape with_rounded_constants(Tape tape, Precision precision);

}  // namespace shadefit::expr
