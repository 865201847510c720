#include "search/polish.h"

#include <algorithm>
#include <utility>

#include "fit/fitter.h"

namespace shadefit::search {
namespace {

/// `fixed` holds the constants that are not to be fitted.
std::optional<fit::Fit> refit(const Program& program, fit::Problem& problem, Column& constants,
                              const std::vector<bool>& fixed) {
  if (!program.folds_finitely(constants)) {
    return std::nullopt;
  }
  Column starts;
  for (std::size_t i = 0; i < constants.size(); ++i) {
    starts.insert(starts.end(), fixed[i] ? 0 : 1, constants[i]);
  }
  const auto spread = [&](auto free) {
    Exprs all;
    for (std::size_t i = 0; i < constants.size(); ++i) {
      all.push_back(fixed[i] ? Expr(constants[i]) : Expr(*free++));
    }
    return all;
  };
  problem.parameters = fit::parameters_starting_at(starts);
  problem.model = [&](const Exprs& x, const Exprs& c) {
    return program.trace(x, spread(c.begin()));
  };
  const fit::Fitter fitter(problem, {.probes = 4096 * problem.inputs.size(), .iterations = 40});
  if (!fitter.finish(fitter.sampler().training(), starts).empty()) {
    return std::nullopt;
  }
  const Exprs all = spread(starts.begin());
  std::transform(all.begin(), all.end(), constants.begin(),
                 [](const Expr& c) { return c.node()->value; });
  return fitter.measure(starts);
}

/// Mutation leaves many modifiers that change nothing. They cost nothing either, but people read
/// the result.
void drop_idle_modifiers(Program& program, const fit::Problem& problem) {
  const fit::Sampler sampler(problem, {}, 0);
  Columns points = sampler.grid_points().box;
  append_rows(points, sampler.random_points(0).box);
  const Columns before = expr::evaluate_columns(program.tape(), points);
  const auto try_change = [&](auto& part, const auto& changed) {
    const auto kept = std::exchange(part, changed);
    if (!program.folds_finitely(program.constants()) ||
        expr::evaluate_columns(program.tape(), points) != before) {
      part = kept;
    }
  };
  for (Line& line : std::span(program.lines, program.size)) {
    if (line.saturate) {
      try_change(line.saturate, false);
    }
    for (Source& source : std::span(line.operands, operand_count(line.kind))) {
      for (const bool negate : {false, true}) {
        if (source.absolute) {
          try_change(source, Source{source.value, negate});
        }
      }
    }
    // Float32 can round a root's operand to just below 0.
    if (line.kind == Kind::sqrt && line.operands[0].value >= program.inputs) {
      line.operands[0] = {line.operands[0].value, false, true};
    }
  }
}

}  // namespace

std::optional<fit::Fit> polish(Program program, fit::Problem problem, bool simplify) {
  drop_idle_modifiers(program, problem);
  Column constants = program.constants();
  std::vector<bool> fixed(constants.size());
  std::optional<fit::Fit> best = refit(program, problem, constants, fixed);
  const double allowed = best ? 1.01 * best->max_error + 1e-12 : 0.0;
  for (std::size_t i = 0; simplify && best && i < constants.size(); ++i) {
    const double round = std::round(constants[i]);
    if (abs(round) <= 1.0 && abs(constants[i] - round) < 0.02) {
      Column trial = constants;
      trial[i] = round;
      fixed[i] = true;
      auto simpler = refit(program, problem, trial, fixed);
      fixed[i] = simpler && simpler->max_error <= allowed;
      if (fixed[i]) {
        best = std::move(simpler);
        constants = trial;
      }
    }
  }
  return best;
}

}  // namespace shadefit::search
