// Makes fitted constants fit for a shader's number format.
#pragma once

#include "fit/fitter.h"

namespace shadefit::fit {

/// Whether no step can be NaN or overflow in the domain, whatever a GPU's rounding. Where rounding
/// alone could take a root, a power or an arc cosine out of its domain, that operand is clamped.
[[nodiscard]] bool make_finite(const Fitter& fitter, Fit& fit);

/// Rounds the constants to the fit's precision, and then moves them by a few units in the last
/// place for as long as that lowers the emitted code's error.
void tune_to_precision(const Fitter& fitter, const Dataset& data, Fit& fit);

}  // namespace shadefit::fit
