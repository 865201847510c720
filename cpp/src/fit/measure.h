// The error of a fit's emitted code.
#pragma once

#include "fit/constraints.h"
#include "fit/sampler.h"

namespace shadefit::fit {

/// Each row's largest error over the outputs: infinite at a NaN.
Column emitted_errors(const expr::RoundedTape& code, const Table& rows, bool relative);

/// Sets the fit's max and RMS errors, from points that it was not fitted on.
void measure(const Sampler& sampler, Fit& fit);

/// Raises the fit's max error to cover these points too, and the rounding around them.
void measure_peaks(const Dataset& peaks, bool is_exhaustive, Fit& fit);

}  // namespace shadefit::fit
