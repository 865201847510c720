#include "search/polish.h"

#include <algorithm>
#include <utility>

#include "fit/solve.h"
#include "shadefit/expr/interval.h"

namespace shadefit::search {
namespace {

/// Mutation leaves many modifiers that change nothing. They cost nothing either, but people read
/// the result.
void drop_idle_modifiers(Program& program, const fit::Problem& problem) {
  const fit::Sampler sampler(problem, {.probes = 2048}, 0);
  const Columns points = sampler.random_points(0).box;
  const auto values = [&] {
    return program.tape().transform(
        [&](const expr::Tape& tape) { return expr::evaluate_columns(tape, points); });
  };
  const std::optional<Columns> before = values();
  const std::vector<Range> box = fit::closed_box(problem.inputs, problem.precision);
  const auto try_change = [&](auto& part, const auto& changed) {
    const auto kept = std::exchange(part, changed);
    const std::optional<expr::Tape> tape = program.tape();
    if (!tape || values() != before || !expr::is_finite_on(*tape, box, problem.precision, 500)) {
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
  }
  // Fitting moves the constants, and may take a root's operand below 0 again.
  guard_roots(program);
}

/// A program's constants, some of them held at 0 or 1.
struct Settings {
  Column constants;
  std::vector<bool> is_fixed;

  [[nodiscard]] Column free() const {
    Column values;
    for (std::size_t i = 0; i < constants.size(); ++i) {
      values.insert(values.end(), is_fixed[i] ? 0 : 1, constants[i]);
    }
    return values;
  }

  [[nodiscard]] Exprs with(const Exprs& free_values) const {
    Exprs all;
    auto next = free_values.begin();
    for (std::size_t i = 0; i < constants.size(); ++i) {
      all.push_back(is_fixed[i] ? Expr(constants[i]) : *next++);
    }
    return all;
  }
};

void pose(const Program& program, const Settings& settings, fit::Problem& problem) {
  problem.parameters = fit::parameters_starting_at(settings.free());
  problem.model = [program, settings](const Exprs& x, const Exprs& c) {
    return program.trace(x, settings.with(c));
  };
}

/// `settings` gets the fitted constants.
std::optional<fit::Fit> refit(const Program& program, fit::Problem& problem, Settings& settings,
                              const fit::Options& options) {
  pose(program, settings, problem);
  try {
    std::ignore = fit::Compiled(problem, problem.model);
  } catch (const std::invalid_argument&) {
    // A fixed constant has made a step infinite.
    return std::nullopt;
  }
  const fit::Fitter fitter(problem, options);
  fit::Dataset data = fitter.sampler().training();
  Column free = settings.free();
  fitter.climb(data, std::min(options.power, 8), std::min(options.power, 8), free);
  auto fit = fit::deliver(fitter, data, free);
  if (!fit) {
    return std::nullopt;
  }
  std::ranges::transform(settings.with({free.begin(), free.end()}), settings.constants.begin(),
                         [](const Expr& c) { return c.node()->value; });
  return *std::move(fit);
}

fit::Fit certified(fit::Fit fit, const fit::Problem& problem, const Column& constants,
                   const fit::Options& options) {
  const fit::Fitter fitter(problem, options);
  fit::certify(fitter, fitter.sampler().training(), constants, fit);
  return fit;
}

}  // namespace

double figure_of(const fit::Fit& fit, int power) {
  // A fit keeps only two norms. Their geometric mean stands in for those between them.
  return power == fit::kLeastSquares ? fit.rms_error
         : power > 8                 ? fit.max_error
                                     : sqrt(fit.rms_error * fit.max_error);
}

std::optional<fit::Fit> polish(Program program, fit::Problem problem, const Polishing& polishing) {
  const fit::Options& options = polishing.options;
  drop_idle_modifiers(program, problem);
  Settings settings{program.constants(), std::vector<bool>(program.constants().size())};
  std::optional<fit::Fit> best = refit(program, problem, settings, options);
  if (!best) {
    return std::nullopt;
  }
  const double allowed = 1.01 * figure_of(*best, options.power);
  for (std::size_t i = 0; i < settings.constants.size(); ++i) {
    const double round = std::round(settings.constants[i]);
    const double distance = abs(settings.constants[i] - round);
    if (abs(round) <= 1.0 && distance < 0.02 && Clock::now() < polishing.simplifies_until) {
      Settings trial = settings;
      trial.constants[i] = round;
      trial.is_fixed[i] = true;
      auto simpler = refit(program, problem, trial, options);
      if (simpler && figure_of(*simpler, options.power) <= allowed) {
        best = std::move(simpler);
        settings = trial;
      }
    }
  }
  pose(program, settings, problem);
  return certified(*std::move(best), problem, settings.free(), options);
}

std::optional<fit::Fit> as_it_is(const expr::Tape& code, fit::Problem problem,
                                 const fit::Options& options) {
  problem.parameters.clear();
  problem.model = [&](const Exprs& x, const Exprs&) { return expr::replay(code, x); };
  const fit::Fitter fitter(problem, options);
  fit::Dataset data = fitter.sampler().training();
  Column none;
  auto fit = fit::deliver(fitter, data, none);
  return fit ? std::optional(certified(*std::move(fit), problem, {}, options)) : std::nullopt;
}

}  // namespace shadefit::search
