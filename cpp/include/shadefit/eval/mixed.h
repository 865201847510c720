// Moves as much of a formula to half precision as an error allows.
#pragma once

#include "shadefit/eval/precision.h"

namespace shadefit::expr {

/// The formula with its calls inlined, and with the same float parameters and result. Its
/// operations are half, except those that would take it past `tolerance`, as worst_rounding
/// measures that.
Formula in_mixed_precision(const Formula& formula, double tolerance = kSafeInHalf);

}  // namespace shadefit::expr
