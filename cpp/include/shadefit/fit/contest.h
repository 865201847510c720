#pragma once

#include "shadefit/fit/fit.h"

namespace shadefit::fit {

/// Our fit, and a published form measured on the same problem.
struct Contest {
  Fit ours;
  Fit rival;
};

/// `rival` has no parameters.
inline Contest solve_against(Problem problem, const Options& options, const std::string& source,
                             const std::function<Exprs(const Exprs& x)>& rival) {
  Fit ours = solve(problem, options);
  problem.name += "_rival";
  problem.about = {problem.about.summary, expr::Provenance::published, source};
  problem.parameters.clear();
  problem.pins.clear();
  problem.guards = nullptr;
  problem.model = [&](const Exprs& x, const Exprs& /*c*/) { return rival(x); };
  return {std::move(ours), assess(problem, {}, options)};
}

}  // namespace shadefit::fit
