#pragma once

#include <array>

#include "shadefit/math/scalar.h"

namespace shadefit {

/// The polynomial in (x - low) through a function's values at Chebyshev points, which exclude both
/// ends.
template <std::size_t Terms, class Function>
std::array<double, Terms> chebyshev_interpolant(const Function& function, double low,
                                                double width) {
  std::array<double, Terms> nodes;
  std::array<double, Terms> terms;
  for (std::size_t i = 0; i < Terms; ++i) {
    nodes[i] = 0.5 * width * (1.0 - cos(kPi * (static_cast<double>(i) + 0.5) / Terms));
    terms[i] = function(low + nodes[i]);
  }
  // Divided differences, then Newton's form multiplied out (Bjorck and Pereyra 1970).
  for (std::size_t order = 1; order < Terms; ++order) {
    for (std::size_t i = Terms - 1; i >= order; --i) {
      terms[i] = (terms[i] - terms[i - 1]) / (nodes[i] - nodes[i - order]);
    }
  }
  for (std::size_t k = Terms - 1; k-- > 0;) {
    for (std::size_t i = k; i + 1 < Terms; ++i) {
      terms[i] -= nodes[k] * terms[i + 1];
    }
  }
  return terms;
}

}  // namespace shadefit
