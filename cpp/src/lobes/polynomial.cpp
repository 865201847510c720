#include "shadefit/lobes/polynomial.h"

#include <algorithm>
#include <stdexcept>

#include "shadefit/expr/trace.h"

namespace shadefit::lobes {

std::pair<std::size_t, std::size_t> parent_of(std::span<const Term> terms, std::size_t index) {
  for (std::size_t factor = terms[index].size(); factor-- > 0;) {
    Term lower = terms[index];
    --lower[factor];
    const auto earlier = terms.first(index);
    if (const auto found = std::ranges::find(earlier, lower); found != earlier.end()) {
      return {found - earlier.begin(), factor};
    }
  }
  throw std::invalid_argument("the term " + terms[index] + " follows from no earlier one");
}

Expr sparse_polynomial(std::span<const Term> terms, std::span<const Expr> coefficients,
                       std::span<const Expr> variables) {
  if (terms.empty()) {
    return 0.0;
  }
  Exprs sums(coefficients.begin(), coefficients.end());
  for (std::size_t i = terms.size(); i-- > 1;) {
    const auto [parent, factor] = parent_of(terms, i);
    // A branch of the first term gets a line of its own in the shader.
    const bool is_named = parent == 0 && sums[i].node() != coefficients[i].node();
    sums[parent] =
        sums[parent] + variables[factor] * (is_named ? expr::let("slope", sums[i]) : sums[i]);
  }
  for (std::size_t factor = 0; factor < terms[0].size(); ++factor) {
    for (char power = '0'; power < terms[0][factor]; ++power) {
      sums[0] = sums[0] * variables[factor];
    }
  }
  return sums[0];
}

}  // namespace shadefit::lobes
