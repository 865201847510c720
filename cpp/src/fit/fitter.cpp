#include "fit/fitter.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "fit/constraints.h"
#include "fit/minimise.h"
#include "fit/starts.h"
#include "shadefit/math/random.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::fit {
namespace {

/// Starts are compared at this power: high enough to rank them, and still quick to converge.
constexpr int kExploringPower = 8;
/// Of pins and guards, against the errors' total of 1.
constexpr double kPenaltyMass = 1e4;

double largest(const Column& values) { return *std::max_element(values.begin(), values.end()); }

/// Empty if the step leaves a parameter's bounds.
std::optional<Column> after_newton_step(const Objective& goal,
                                        std::span<const Parameter> parameters,
                                        const Column& constants) {
  Column next = newton_step(goal.expand(constants));
  std::ranges::transform(next, constants, next.begin(), std::plus());
  const auto is_inside = [](double value, const Parameter& parameter) {
    return value > parameter.range.low && value < parameter.range.high;
  };
  return std::ranges::equal(next, parameters, is_inside) ? std::optional(next) : std::nullopt;
}

const Problem& validated(const Problem& problem) {
  checked("the number of parameters", static_cast<double>(problem.parameters.size()),
          closed(0, 512));
  for (const Parameter& parameter : problem.parameters) {
    if (!(parameter.range.low < parameter.range.high)) {
      throw std::invalid_argument(std::format("the bounds of {} are {}: put the low end first",
                                              parameter.name, parameter.range.text()));
    }
    checked("the start of " + parameter.name, centre_of(parameter), parameter.range);
  }
  return problem;  // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the Fitter.
}

}  // namespace

Fitter::Fitter(const Problem& problem, const Options& options)
    : problem_(validated(problem)),
      options_(options),
      model_(problem, problem.model),
      sampler_(problem, options, model_.outputs) {
  if (const Model guards = all_guards(problem, model_.tape)) {
    guards_.emplace(problem, guards);
    guarded_points_ = sampler_.charted(sampler_.grid_points().box);
  }
  for (const Pin& pin : problem.pins) {
    if (pin.at.size() != model_.inputs || pin.values.size() != model_.outputs) {
      throw std::invalid_argument(std::format("an exact point needs {} inputs and {} values",
                                              model_.inputs, model_.outputs));
    }
    check_all("an exact point", pin.at, {});
    check_all("an exact value", pin.values, {});
  }
}

Dataset Fitter::pin_data(double mass) const {
  Dataset data;
  for (const Pin& pin : problem_.pins) {
    Column weights;
    for (const double value : pin.values) {
      weights.push_back(problem_.relative && value != 0.0 ? 1.0 / abs(value) : 1.0);
    }
    data.append({{}, as_one_row(pin.at), as_one_row(pin.values), as_one_row(weights), {mass}});
  }
  return data;
}

Objective Fitter::objective(const Dataset& data, const Column& margins) const {
  Objective objective{Term(model_, data), {}};
  if (!problem_.pins.empty()) {
    objective.penalties.emplace_back(model_, pin_data(kPenaltyMass));
  }
  if (guards_) {
    const std::size_t rows = row_count(guarded_points_);
    Dataset floors{{},
                   guarded_points_,
                   {},
                   Columns(guards_->outputs, Column(rows, 1.0)),
                   Column(rows, kPenaltyMass / static_cast<double>(rows))};
    for (std::size_t i = 0; i < guards_->outputs; ++i) {
      floors.y.emplace_back(rows, margins.empty() ? 0.0 : margins[i]);
    }
    objective.penalties.emplace_back(*guards_, std::move(floors), true);
  }
  return objective;
}

Column Fitter::errors(const Dataset& data, const Column& constants, bool weighted) const {
  const Columns values = expr::evaluate_columns(model_.tape, data.x, constants);
  Column worst(data.mass.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t row = 0; row < worst.size(); ++row) {
      const double plain = problem_.relative ? 1.0 / abs(data.y[i][row]) : 1.0;
      const double error =
          abs(values[i][row] - data.y[i][row]) * (weighted ? data.weights[i][row] : plain);
      worst[row] = std::isnan(error) ? kInfinity : max(worst[row], error);
    }
  }
  return worst;
}

Column Fitter::violations(const Columns& x, const Column& constants) const {
  Column worst;
  if (guards_) {
    for (const Column& guard : expr::evaluate_columns(guards_->tape, x, constants)) {
      worst.push_back(max(0.0, -*std::min_element(guard.begin(), guard.end())));
    }
  }
  return worst;
}

void Fitter::climb(const Dataset& data, int from, int to, Column& constants,
                   const Column& margins) const {
  if (constants.empty()) {
    return;
  }
  Objective goal = objective(data, margins);
  if (from == kLeastSquares && model_.is_linear && !guards_) {
    if (const auto solved = after_newton_step(goal, problem_.parameters, constants)) {
      constants = *solved;
      from *= 2;
    }
  }
  for (goal.power = from; goal.power <= to; goal.power *= 2) {
    goal.scale = max(largest(errors(data, constants, true)), 1e-100);
    if (std::isfinite(goal.cost(constants))) {
      // A relative change in cost is `power` times the change in error.
      minimise(goal, problem_.parameters, goal.power * (goal.power == kLeastSquares ? 5e-8 : 1e-5),
               options_.iterations, constants);
    }
  }
}

std::vector<Column> Fitter::explore(const Dataset& data) const {
  if (problem_.parameters.empty()) {
    return {Column()};
  }
  constexpr int kDraws = 24;
  Objective goal = objective(data, {});
  const int power = std::min(options_.power, kExploringPower);
  const std::size_t drawn = model_.is_linear ? 1 : options_.starts;
  std::vector<Column> results(drawn);
  if (options_.thorough && drawn > 1) {
    results.append_range(starts_in_units(problem_, model_.tape, data, 2 * drawn, options_.seed));
  }
  parallel::for_each(results.size(), [&](std::size_t start) {
    Random random(options_.seed, start);
    double best = start < drawn ? kInfinity : goal.cost(results[start]);
    // The first start is the given one if it is usable. The others take the best of a few draws.
    for (int draw = 0;
         start < drawn && draw < kDraws && !(std::isfinite(best) && (start == 0 || draw >= 4));
         ++draw) {
      const double spread =
          start == 0 && draw == 0 ? 0.0 : exp2(-static_cast<double>(start % 3) - draw / 4.0);
      Column constants = draw_start(problem_.parameters, spread, random);
      if (const double cost = goal.cost(constants); cost < best) {
        best = cost;
        results[start] = std::move(constants);
      }
    }
    if (!std::isfinite(best)) {
      results[start].clear();
    }
    climb(data, kLeastSquares, power, results[start]);
    if (start == 0) {
      settle(data, results[start]);
    }
  });
  const Column from_given_start = results[0];
  std::erase(results, Column());

  goal.power = power;
  goal.scale = kInfinity;
  for (const Column& constants : results) {
    goal.scale = min(goal.scale, max(largest(errors(data, constants, true)), 1e-100));
  }
  std::vector<std::pair<double, Column>> ranked;
  for (const Column& constants : results) {
    double norm = pow(power * goal.cost(constants), 1.0 / power) * goal.scale;
    // An equal minimum elsewhere, with terms exchanged or signs flipped, must not displace the one
    // that the given start leads to. Its parameters mean what their names say.
    if (options_.thorough && constants == from_given_start) {
      norm = (power == kLeastSquares ? 0.9999 : 0.99) * norm - 1e-12 * size_of(data, true);
    }
    ranked.emplace_back(norm, constants);
  }
  std::sort(ranked.begin(), ranked.end());
  std::transform(ranked.begin(), ranked.end(), results.begin(),
                 [](auto& entry) { return entry.second; });
  return results;
}

bool Fitter::meet_pins(double size, Column& constants) const {
  if (problem_.pins.empty()) {
    return true;
  }
  // The penalty has left them a hair away, and a damped step is about the smallest that closes it.
  const Dataset pins = pin_data(1.0);
  if (!constants.empty()) {
    minimise({Term(model_, pins), {}}, problem_.parameters, 0.0, 30, constants);
  }
  return largest(errors(pins, constants, true)) <= 1e-11 * size;
}

void Fitter::settle(const Dataset& data, Column& constants) const {
  if (!options_.thorough || options_.power != kLeastSquares || constants.empty()) {
    return;
  }
  Objective goal = objective(data, {});
  goal.scale = max(largest(errors(data, constants, true)), 1e-100);
  if (!std::isfinite(goal.cost(constants))) {
    return;
  }
  // A long, curved valley takes thousands of steps. Large tables could not afford them.
  const std::size_t affordable = 4'000'000 / data.mass.size();
  minimise(goal, problem_.parameters, 1e-12, static_cast<int>(std::clamp(affordable, 20UZ, 5000UZ)),
           constants);
  // The cost is flat to rounding well before its gradient is zero, so the last steps follow that.
  const double allowed = goal.cost(constants) * (1.0 + 1e-9);
  for (int step = 0; step < 8; ++step) {
    const std::optional<Column> next = after_newton_step(goal, problem_.parameters, constants);
    if (!next || !(goal.cost(*next) <= allowed)) {
      break;
    }
    constants = *next;
  }
}

void Fitter::exchange(Dataset& data, Column& constants) const {
  const auto probes = sampler_.probes(1);
  for (int round = 0; round < 4; ++round) {
    const auto weighted = [&](const Dataset& points) { return errors(points, constants, true); };
    Dataset peaks = sampler_.peaks(*probes, weighted);
    if (largest(weighted(peaks)) <= 1.01 * largest(weighted(data))) {
      break;
    }
    peaks.mass.assign(peaks.mass.size(), 1.0 / static_cast<double>(data.mass.size()));
    data.append(peaks);
    climb(data, kMinimax / 8, kMinimax, constants);
  }
}

std::string Fitter::meet_constraints(const Dataset& data, Column& constants) const {
  // A penalty always gives a little, so raise each guard's floor until it holds.
  const double tolerance = 1e-9 * size_of(data, false);
  Columns checked_points = guarded_points_;
  if (guards_) {
    append_rows(checked_points, sampler_.charted(sampler_.random_points(1).box));
  }
  Column margins(guards_ ? guards_->outputs : 0);
  for (int round = 0;; ++round) {
    if (!meet_pins(problem_.relative ? 1.0 : size_of(data, false), constants)) {
      return "the model cannot take the exact values that were asked for";
    }
    Column missed = violations(checked_points, constants);
    if (!missed.empty() && largest(missed) <= tolerance) {
      const auto broken = broken_constraint(problem_, model_.tape, constants, size_of(data, false));
      if (broken) {
        append_rows(guarded_points_, as_one_row(*broken));
        append_rows(checked_points, as_one_row(*broken));
        missed = violations(checked_points, constants);
      }
    }
    if (missed.empty() || largest(missed) <= tolerance) {
      return "";
    }
    if (round == 14) {
      return std::format("the model misses a constraint by {:.2g}", largest(missed));
    }
    for (std::size_t i = 0; i < margins.size(); ++i) {
      margins[i] += missed[i] > tolerance ? 1.5 * missed[i] + 0.25 * margins[i] : 0.0;
    }
    climb(data, std::max(kLeastSquares, options_.power / 8), options_.power, constants, margins);
  }
}

std::string Fitter::finish(Dataset& data, Column& constants) const {
  settle(data, constants);
  climb(data, 2 * kExploringPower, options_.power, constants);
  if (options_.power == kMinimax) {
    exchange(data, constants);
  }
  return meet_constraints(data, constants);
}

}  // namespace shadefit::fit
