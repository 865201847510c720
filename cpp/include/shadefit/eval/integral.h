#pragma once

#include <functional>

#include "shadefit/eval/machine.h"

namespace shadefit::expr {

using Integrand = std::function<Exprs(const Exprs& node, const Exprs& parameters)>;

/// A fixed quadrature rule as a target: for each row of parameters, the sum of the integrand over
/// the rows of `nodes`. The integrand includes its weight. It is traced once and runs as
/// SIMD, with whatever depends only on the parameters taken out of the sum.
Target integral(Columns nodes, std::size_t parameters, const Integrand& integrand,
                Arithmetic arithmetic = Arithmetic::reproducible);

}  // namespace shadefit::expr
