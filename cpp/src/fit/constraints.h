// A problem's bounds and directions: enforcing them, and proving that they hold.
#pragma once

#include "shadefit/fit/fit.h"

namespace shadefit::fit {

/// The problem's guards, and values that its bounds and directions keep from being negative. Null
/// if there are none.
Model all_guards(const Problem& problem, const expr::Tape& model);

/// A point at which the bounds or directions fail by more than float32 could show, if there is one.
/// `size` is that of the target.
std::optional<Column> broken_constraint(const Problem& problem, const expr::Tape& model,
                                        const Column& constants, double size);

/// Clamps the outputs, unless it is proven that rounding cannot take them past the bounds.
void keep_within(const Range& bounds, Fit& fit);

/// Whether the fit is proven to follow the problem's directions, rounding aside.
bool follows_directions(const Problem& problem, const Fit& fit, double size);

/// What the header says of the bounds and directions.
std::vector<std::string> constraint_remarks(const Problem& problem, const Fit& fit, double size);

/// The value kept within a range, by the cheapest means.
Expr clamped(Expr value, const Range& range);

}  // namespace shadefit::fit
