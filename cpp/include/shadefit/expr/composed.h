// Functions of scalars that a graph has no operation for, written with those that it has.
#pragma once

#include "shadefit/expr/expr.h"

namespace shadefit::expr {

/// By NumPy's name for the function, such as "arcsin". Throws std::invalid_argument for another.
Expr composed(std::string_view name, const Expr& x);

std::vector<std::string> composed_names();

}  // namespace shadefit::expr
