#pragma once

#include "shadefit/math/columns.h"

namespace shadefit {

struct QuadratureRule {
  Column nodes;
  Column weights;
};

/// Nodes in rising order. Finding them costs O(count^2), so keep the rule.
QuadratureRule gauss_legendre(int count, double low, double high);

/// Equal weights at cell centres: the best rule for a periodic integrand.
QuadratureRule midpoint_rule(int count, double low, double high);

}  // namespace shadefit
