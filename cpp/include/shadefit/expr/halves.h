// Functions that compute in half precision.
#pragma once

#include <functional>

#include "shadefit/expr/graph.h"

namespace shadefit::expr {

/// The others only name, move or fetch values.
constexpr bool computes(Op op) {
  return is_arithmetic(op) || (op >= Op::fract && op <= Op::normalize);
}

/// A copy in which the chosen operations are half. The functions that it calls stay as they are.
Function with_halves(const Function& function, const std::function<bool(const Node&)>& is_half);

/// A copy that calls no other function.
Function inlined(const Function& function);

}  // namespace shadefit::expr
