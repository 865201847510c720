// How far rounding can take a step from its exact value.
#pragma once

#include "expr/span.h"
#include "shadefit/expr/rounding.h"

namespace shadefit::expr {

struct Drift {
  Span exact;
  /// What a GPU may compute.
  Span computed;
  /// The most that the two differ by at any one point.
  double error = 0.0;
};

/// Of an operation other than a comparison or a select, whose exact values are `exact`.
Drift drift_of(Op op, const Drift& a, const Drift& b, bool is_square, const Span& exact,
               Precision precision);

}  // namespace shadefit::expr
