#pragma once

#include <optional>

#include "search/program.h"

namespace shadefit::search {

/// Fits a program's constants in full, and turns into 0 or 1 those that can be for free.
/// Empty if it cannot meet the problem's constraints.
std::optional<fit::Fit> polish(Program program, fit::Problem problem, bool simplify);

}  // namespace shadefit::search
