// Where a fit's constants start from.
#pragma once

#include "fit/sampler.h"
#include "shadefit/math/random.h"

namespace shadefit::fit {

/// The given start, or else the middle of the bounds, or else the value within them nearest to 0.
double centre_of(const Parameter& parameter);

/// `spread` 1 covers each bounded range, and 0 gives the centres.
Column draw_start(std::span<const Parameter> parameters, double spread, Random& random);

/// Starts in the data's own units. In a exp(-((x - m) / s)^2), the model itself shows that a has
/// the unit of the target and that m and s have that of x, so they start near those sizes.
std::vector<Column> starts_in_units(const Problem& problem, const expr::Tape& model,
                                    const Dataset& data, std::size_t count, std::uint64_t seed);

}  // namespace shadefit::fit
