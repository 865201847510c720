// Proofs about a tape over a box of inputs, by branch and bound.
//
// A box is bounded by second-order Taylor models, and split while its bound is too high. Rounding
// is bounded by what Vulkan allows each step, which covers fused multiply-adds too.
#pragma once

#include <optional>
#include <span>

#include "shadefit/expr/rounding.h"
#include "shadefit/math/columns.h"

namespace shadefit::expr {

/// True if no step can be NaN or overflow in the box: in that precision, or with none in exact
/// arithmetic. It gives up with false after `max_boxes`.
bool is_finite_on(const Tape& tape, std::span<const Range> box,
                  std::optional<Precision> precision = std::nullopt, int max_boxes = 100'000);

struct Effort {
  /// A bound below this is good enough.
  double enough = 0.0;
  /// How many steps it may bound in all. Past that, the bound is still true, but may be loose.
  double steps = 1e7;
};

struct Maximum {
  /// Proven, and infinite if nothing could be.
  double bound = kInfinity;
  /// The largest value that was met in exact arithmetic, and where.
  double reached = -kInfinity;
  Column at = {};
};

/// The largest of a tape's outputs, as computed in that precision if one is given.
Maximum largest_output(const Tape& tape, std::span<const Range> box,
                       std::optional<Precision> precision, const Effort& effort);

/// The largest error of `code`, as computed in that precision, against an exact `target`. It aims
/// to be within a tenth of the largest error that Vulkan allows at any point.
Maximum largest_error(const Tape& code, Precision precision, const Tape& target, bool relative,
                      std::span<const Range> box, const Effort& effort);

/// The centres of boxes in each of which the tape is within `tolerance` of a quadratic. No feature
/// higher than that hides between them, however narrow it is, unless the effort ran out.
Columns resolving_points(const Tape& tape, std::span<const Range> box, double tolerance,
                         const Effort& effort);

}  // namespace shadefit::expr
