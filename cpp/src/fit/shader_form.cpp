#include "fit/shader_form.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <set>

#include "fit/constraints.h"
#include "shadefit/expr/interval.h"
#include "shadefit/math/random.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::fit {
namespace {

using expr::Op;

/// With the first operand of each of these steps kept inside its operation's domain.
expr::Tape with_guards(const expr::Tape& model, const std::set<int>& guarded) {
  expr::TapeBuilder builder(model.inputs);
  auto moved = std::views::iota(0, model.inputs) | std::ranges::to<std::vector>();
  for (expr::Step step : model.steps | std::views::drop(model.inputs)) {
    for (int& operand : step.operands) {
      operand = operand < 0 ? -1 : moved[operand];
    }
    int& first = step.operands[0];
    if (guarded.contains(static_cast<int>(moved.size()))) {
      first = builder.add(Op::max, first, builder.constant(step.op == Op::acos ? -1.0 : 0.0));
      first = step.op == Op::acos ? builder.add(Op::min, first, builder.constant(1.0)) : first;
    }
    moved.push_back(builder.add(step));
  }
  for (const auto& [step, name] : model.names) {
    builder.name(moved[step], name);
  }
  return builder.finish(model.outputs | std::views::transform([&](int i) { return moved[i]; }) |
                        std::ranges::to<std::vector>());
}

/// Points that a shader can be given, and at most a few thousand of them.
Dataset working_points(const Fitter& fitter) {
  const auto probes = fitter.sampler().probes(1);
  Random random(0);
  Column reach(probes->mass.size());
  std::partial_sum(probes->mass.begin(), probes->mass.end(), reach.begin());
  std::vector<std::size_t> rows(std::min(reach.size(), 2048UZ));
  for (const auto [i, row] : rows | std::views::enumerate) {
    // Most halves are tiny, so half of the points are drawn by their share of the domain.
    const auto by_mass = std::ranges::lower_bound(reach, random.uniform() * reach.back());
    row = rows.size() == reach.size() ? i
          : i % 2 == 0                ? random.below(reach.size())
                                      : by_mass - reach.begin();
  }
  return probes->rows(rows);
}

}  // namespace

bool make_finite(const Fitter& fitter, Fit& fit) {
  // The clamps hold the ends of the domain as the format does.
  std::vector<Range> box = fit.box();
  for (Range& range : box) {
    range =
        closed(expr::rounded(range.low, fit.precision), expr::rounded(range.high, fit.precision));
  }
  const auto is_finite = [&](const std::set<int>& guarded) {
    const auto code = with_guards(fit.model, guarded).with_constants(fit.constants);
    return code && expr::is_finite_on(*code, box, fit.precision);
  };
  if (is_finite({})) {
    return true;
  }
  if (fitter.problem().chart && fit.model.with_constants(fit.constants)) {
    // Only part of the box is the domain. Its chart's own rounding is not the shader's.
    Exprs x(box.size());
    std::ranges::generate(x, [] { return expr::input("x"); });
    return expr::is_finite_on(expr::lower(x, fit(expr::replay(fitter.sampler().chart(), x))), box);
  }

  std::set<int> guarded;
  for (const auto& [i, step] : fit.model.steps | std::views::enumerate) {
    if (step.op == Op::sqrt || step.op == Op::pow || step.op == Op::acos) {
      guarded.insert(static_cast<int>(i));
    }
  }
  if (guarded.empty() || !is_finite(guarded)) {
    return false;
  }
  for (const int step : auto(guarded)) {
    guarded.erase(step);
    if (!is_finite(guarded)) {
      guarded.insert(step);
    }
  }
  fit.model = with_guards(fit.model, guarded);
  return true;
}

void tune_to_precision(const Fitter& fitter, const Dataset& data, Fit& fit) {
  const Problem& problem = fitter.problem();
  Dataset points = working_points(fitter);
  // An exact point cannot be met exactly in every format, so it counts as a heavy row.
  Dataset pins = fitter.pin_data(1.0);
  for (double& weight : pins.weights | std::views::join) {
    weight *= 8.0;
  }
  points.append(pins);

  const int power = std::min(fitter.options().power, 32);
  const auto norm_of = [&](const Column& constants, double scale) {
    const auto code = fit.model.with_constants(constants);
    if (!code) {
      return kInfinity;
    }
    const Columns values =
        expr::RoundedTape(*code, fit.precision).farthest_from(points.y, points.x);
    double sum = 0.0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (const auto [value, truth, weight] :
           std::views::zip(values[i], points.y[i], points.weights[i])) {
        double term = (value - truth) * weight / scale;
        for (int p = 1; p < power; p *= 2) {
          term *= term;
        }
        sum += term;
      }
    }
    return std::isnan(sum) ? kInfinity : scale * pow(sum, 1.0 / power);
  };

  Fit trial = fit;
  std::ranges::transform(fit.constants, fit.constants.begin(),
                         [&](double value) { return expr::rounded(value, fit.precision); });
  double best = norm_of(fit.constants, 0.01 * size_of(data, true));
  Random random(fitter.options().seed);
  constexpr std::size_t kTrialsARound = 8;
  for (int round = 0; round < fitter.options().iterations && best > 0.0 && best < kInfinity &&
                      !fit.constants.empty();
       ++round) {
    std::vector<Column> trials(kTrialsARound, fit.constants);
    for (Column& constants : trials) {
      do {
        double& value = constants[random.below(constants.size())];
        const double units =
            std::round(exp2(random.uniform(-0.9, 2.0))) * (random.below(2) == 0 ? 1 : -1);
        value = expr::rounded(value + units * expr::gap_at(value, fit.precision), fit.precision);
      } while (random.uniform() < 0.6);
    }
    Column norms(kTrialsARound);
    parallel::for_each(kTrialsARound, [&](std::size_t i) { norms[i] = norm_of(trials[i], best); });
    const auto lowest = std::ranges::min_element(norms);
    trial.constants = trials[lowest - norms.begin()];
    const bool is_within_bounds =
        trial.parameter_names != names_of(problem.parameters) ||
        std::ranges::equal(trial.constants, problem.parameters,
                           [](double value, const Parameter& p) { return p.range.accepts(value); });
    if (*lowest < best && is_within_bounds &&
        follows_directions(problem, trial, size_of(data, false))) {
      best = *lowest;
      fit.constants = trial.constants;
    }
  }
}

}  // namespace shadefit::fit
