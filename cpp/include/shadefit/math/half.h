#pragma once

namespace shadefit {

/// The nearest IEEE half-precision value; infinite past 65504.
double round_to_half(double value);

}  // namespace shadefit
