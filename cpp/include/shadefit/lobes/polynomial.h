// A polynomial with only the terms that earn their keep.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "shadefit/expr/expr.h"

namespace shadefit::lobes {

/// A digit for the power of each variable: "102" is x0 x2^2.
using Term = std::string;

/// The index of an earlier term that one more factor turns into terms[index], and that factor.
/// Throws std::invalid_argument if there is none.
std::pair<std::size_t, std::size_t> parent_of(std::span<const Term> terms, std::size_t index);

/// Each term but the first has a parent, so Horner's rule takes one multiply-add a term.
Expr sparse_polynomial(std::span<const Term> terms, std::span<const Expr> coefficients,
                       std::span<const Expr> variables);

}  // namespace shadefit::lobes
