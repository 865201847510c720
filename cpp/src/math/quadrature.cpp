#include "shadefit/math/quadrature.h"

#include <boost/math/special_functions/legendre.hpp>

namespace shadefit {

QuadratureRule gauss_legendre(int count, double low, double high) {
  const Column upper_half = boost::math::legendre_p_zeros<double>(count);
  Column zeros;
  for (auto zero = upper_half.rbegin(); zeros.size() < static_cast<std::size_t>(count / 2);
       ++zero) {
    zeros.push_back(-*zero);
  }
  zeros.insert(zeros.end(), upper_half.begin(), upper_half.end());

  QuadratureRule rule;
  for (const double x : zeros) {
    const double slope = boost::math::legendre_p_prime(count, x);
    rule.nodes.push_back(low + (high - low) * 0.5 * (x + 1.0));
    rule.weights.push_back((high - low) / ((1.0 - x * x) * slope * slope));
  }
  return rule;
}

QuadratureRule midpoint_rule(int count, double low, double high) {
  const double width = (high - low) / count;
  const auto size = static_cast<std::size_t>(count);
  return {linspace(low + 0.5 * width, high - 0.5 * width, size), Column(size, width)};
}

}  // namespace shadefit
