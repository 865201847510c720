// Interval arithmetic.
#pragma once

#include <algorithm>

#include "shadefit/expr/op.h"
#include "shadefit/math/range.h"

namespace shadefit::expr {

/// A closed interval, whose ends may be infinite.
struct Span {
  double low = -kInfinity;
  double high = kInfinity;

  [[nodiscard]] double magnitude() const { return max(-low, high); }
  /// The distance from 0.
  [[nodiscard]] double least() const { return max(0.0, max(low, -high)); }
  [[nodiscard]] double width() const { return high - low; }
  [[nodiscard]] Span widened(double by) const { return {low - by, high + by}; }
  [[nodiscard]] Span joined(const Span& other) const {
    return {min(low, other.low), max(high, other.high)};
  }
  /// The part within `other`. A NaN in `other` cuts nothing off.
  [[nodiscard]] Span narrowed(const Span& other) const {
    const double from = min(max(low, other.low), high);
    return {from, max(min(high, other.high), from)};
  }
};

/// Whether the operation has a value for all such operands.
bool is_defined(Op op, const Span& a, const Span& b);

/// The values of an operation other than a select, wherever it has one. `is_square` says that a and
/// b are one value.
Span span_of(Op op, Span a, const Span& b, bool is_square = false);

}  // namespace shadefit::expr
