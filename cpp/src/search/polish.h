#pragma once

#include <optional>

#include "search/chain.h"

namespace shadefit::search {

struct Polishing {
  fit::Options options;
  /// Until then, it turns into 0 or 1 the constants that can be for free.
  Clock::time_point simplifies_until = {};
};

/// Fits a program's constants in full, and proves or holds out its error. Empty if it cannot meet
/// the problem's constraints.
std::optional<fit::Fit> polish(Program program, fit::Problem problem, const Polishing& polishing);

/// The same for a formula that is to stay as it is.
std::optional<fit::Fit> as_it_is(const expr::Tape& code, fit::Problem problem,
                                 const fit::Options& options);

/// The error that a search of this power compares results by.
double figure_of(const fit::Fit& fit, int power);

}  // namespace shadefit::search
