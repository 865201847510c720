#pragma once

#include <span>

#include "shadefit/expr/tape.h"
#include "shadefit/math/range.h"

namespace shadefit::expr {

/// True if the tape provably has no pole, NaN or float32 overflow anywhere in the box. It bisects
/// the box, bounding every step by interval and affine arithmetic (rounding errors aside), and
/// gives up with false after `max_boxes`.
bool is_finite_on(const Tape& tape, std::span<const Range> box, int max_boxes = 100'000);

}  // namespace shadefit::expr
