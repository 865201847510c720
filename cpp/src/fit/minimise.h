// The only part of the library that includes Ceres.
#pragma once

#include "fit/objective.h"

namespace shadefit::fit {

/// Levenberg-Marquardt within the parameters' bounds, from constants whose cost is finite. It stops
/// once |change in cost| <= tolerance * cost.
void minimise(const Objective& objective, std::span<const Parameter> parameters, double tolerance,
              int iterations, Column& constants);

/// The undamped step to the minimum of a quadratic. Directions that do not matter stay put.
Column newton_step(const Quadratic& quadratic);

}  // namespace shadefit::fit
