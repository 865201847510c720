// Functions that compute in half precision.
#pragma once

#include <functional>

#include "shadefit/expr/graph.h"

namespace shadefit::expr {

/// A copy in which the chosen operations are half, and each call goes to `callee_of` its callee.
Function with_halves(const Function& function, const std::function<bool(const Node&)>& is_half,
                     const std::function<FunctionPtr(const FunctionPtr&)>& callee_of = std::identity());

}  // namespace shadefit::expr
