#include "fit/fitter.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "fit/minimise.h"
#include "shadefit/expr/interval.h"
#include "shadefit/math/random.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::fit {
namespace {

/// Starts are compared at this power: high enough to rank them, and still quick to converge.
constexpr int kExploringPower = 8;
/// Of pins and guards, against the errors' total of 1.
constexpr double kPenaltyMass = 1e4;

double largest(const Column& values) { return *std::max_element(values.begin(), values.end()); }

double centre_of(const Parameter& parameter) {
  const Range& range = parameter.range;
  const bool away_from_zero =
      std::isfinite(range.high - range.low) && range.low * range.high >= 0.0;
  return parameter.start.value_or(away_from_zero ? 0.5 * (range.low + range.high)
                                                 : clamp(0.0, range.low, range.high));
}

/// `spread` 1 covers each bounded range, and 0 gives the centres.
Column draw_start(std::span<const Parameter> parameters, double spread, Random& random) {
  Column constants;
  for (const Parameter& parameter : parameters) {
    const double centre = centre_of(parameter);
    const double reach = 2.0 * max(1.0, abs(centre));
    const auto [low, high, open_low, open_high] = parameter.range;
    const double far = random.uniform(std::isfinite(low) ? low : centre - reach,
                                      std::isfinite(high) ? high : centre + reach);
    constants.push_back(lerp(centre, far, spread));
  }
  return constants;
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
  if (problem.guards) {
    guards_.emplace(problem, problem.guards);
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
  const auto as_row = [](const Column& values) {
    Columns row;
    for (const double value : values) {
      row.push_back({value});
    }
    return row;
  };
  for (const Pin& pin : problem_.pins) {
    Column weights;
    for (const double value : pin.values) {
      weights.push_back(problem_.relative && value != 0.0 ? 1.0 / abs(value) : 1.0);
    }
    data.append({{}, as_row(pin.at), as_row(pin.values), as_row(weights), {mass}});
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
    Column solved = newton_step(goal.expand(constants));
    std::transform(solved.begin(), solved.end(), constants.begin(), solved.begin(), std::plus());
    if (std::equal(solved.begin(), solved.end(), problem_.parameters.begin(),
                   [](double value, const Parameter& p) {
                     return value > p.range.low && value < p.range.high;
                   })) {
      constants = solved;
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
  std::vector<Column> results(model_.is_linear ? 1 : options_.starts);
  parallel::for_each(results.size(), [&](std::size_t start) {
    Random random(options_.seed, start);
    double best = kInfinity;
    // The first start is the given one if it is usable. The others take the best of a few draws.
    for (int draw = 0; draw < kDraws && !(std::isfinite(best) && (start == 0 || draw >= 4));
         ++draw) {
      const double spread =
          start == 0 && draw == 0 ? 0.0 : exp2(-static_cast<double>(start % 3) - draw / 4.0);
      Column constants = draw_start(problem_.parameters, spread, random);
      if (const double cost = goal.cost(constants); cost < best) {
        best = cost;
        results[start] = std::move(constants);
      }
    }
    if (std::isfinite(best)) {
      climb(data, kLeastSquares, power, results[start]);
    }
  });
  std::erase(results, Column());

  goal.power = power;
  goal.scale = kInfinity;
  for (const Column& constants : results) {
    goal.scale = min(goal.scale, max(largest(errors(data, constants, true)), 1e-100));
  }
  std::vector<std::pair<double, Column>> ranked;
  for (const Column& constants : results) {
    ranked.emplace_back(goal.cost(constants), constants);
  }
  std::sort(ranked.begin(), ranked.end());
  std::transform(ranked.begin(), ranked.end(), results.begin(),
                 [](auto& entry) { return entry.second; });
  return results;
}

bool Fitter::meet_pins(Column& constants) const {
  if (problem_.pins.empty()) {
    return true;
  }
  // The penalty has left them a hair away, and a damped step is about the smallest that closes it.
  const Dataset pins = pin_data(1.0);
  if (!constants.empty()) {
    minimise({Term(model_, pins), {}}, problem_.parameters, 0.0, 30, constants);
  }
  double size = 1.0;
  for (const Column& values : pins.y) {
    for (const double value : values) {
      size = max(size, abs(value));
    }
  }
  return largest(errors(pins, constants, true)) <= 1e-11 * size;
}

bool Fitter::has_no_pole(const Column& constants) const {
  Exprs box;
  std::vector<Range> ranges;
  for (const Variable& input : problem_.inputs) {
    box.push_back(expr::input(input.name));
    const double inset = 1e-9 * (input.range.high - input.range.low);
    ranges.push_back(closed(input.range.low + (input.range.open_low ? inset : 0.0),
                            input.range.high - (input.range.open_high ? inset : 0.0)));
  }
  Exprs arguments = expr::replay(sampler_.chart(), box);
  try {
    arguments.insert(arguments.end(), constants.begin(), constants.end());
    return expr::is_finite_on(expr::lower(box, expr::replay(model_.tape, arguments)), ranges);
  } catch (const std::invalid_argument&) {
    // A step on constants alone, such as the root of a negative one, was not finite.
    return false;
  }
}

std::string Fitter::finish(Dataset data, Column& constants) const {
  climb(data, 2 * kExploringPower, options_.power, constants);
  const bool exchanges = options_.power == kMinimax;
  const auto probes = exchanges ? sampler_.probes(1) : nullptr;
  for (int round = 0; exchanges && round < 4; ++round) {
    const auto weighted = [&](const Dataset& points) { return errors(points, constants, true); };
    Dataset peaks = sampler_.peaks(*probes, weighted);
    if (largest(weighted(peaks)) <= 1.01 * largest(weighted(data))) {
      break;
    }
    peaks.mass.assign(peaks.mass.size(), 1.0 / static_cast<double>(data.mass.size()));
    data.append(peaks);
    climb(data, kMinimax / 8, kMinimax, constants);
  }

  // A penalty always gives a little, so raise each guard's floor until it holds.
  const double tolerance = 1e-9;
  Columns checked_points = guarded_points_;
  if (guards_) {
    append_rows(checked_points, sampler_.charted(sampler_.random_points(1).box));
  }
  Column margins(guards_ ? guards_->outputs : 0);
  for (int round = 0;; ++round) {
    if (!meet_pins(constants)) {
      return "the model cannot take the exact values that were asked for";
    }
    const Column missed = violations(checked_points, constants);
    if (missed.empty() || largest(missed) <= tolerance) {
      break;
    }
    if (round == 10) {
      return std::format("the model misses a constraint by {:.2g}", largest(missed));
    }
    for (std::size_t i = 0; i < margins.size(); ++i) {
      margins[i] += missed[i] > tolerance ? 1.5 * missed[i] + 0.25 * margins[i] : 0.0;
    }
    climb(data, std::max(kLeastSquares, options_.power / 8), options_.power, constants, margins);
  }
  return has_no_pole(constants) ? "" : "the model has a pole or a NaN in the domain";
}

Fit Fitter::measure(const Column& constants) const {
  Fit fit{problem_.name, problem_.about,    problem_.inputs,   {},
          constants,     model_.tape,       problem_.relative, 0.0,
          0.0,           sampler_.preview()};
  for (const Parameter& parameter : problem_.parameters) {
    fit.parameter_names.push_back(parameter.name);
  }
  const auto held_probes = sampler_.probes(2);
  const Dataset& probes = *held_probes;
  const auto error_of = [&](const Dataset& points) { return errors(points, constants, false); };
  // A table has nothing between its rows.
  fit.max_error =
      largest(problem_.table ? error_of(probes) : error_of(sampler_.peaks(probes, error_of)));

  const Columns values = expr::evaluate_columns(model_.tape, probes.x, constants);
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t row = 0; row < probes.mass.size(); ++row) {
      const double truth = probes.y[i][row];
      fit.rms_error +=
          probes.mass[row] * square((values[i][row] - truth) / (fit.relative ? truth : 1.0));
    }
  }
  fit.rms_error = sqrt(fit.rms_error / static_cast<double>(values.size()));
  return fit;
}

}  // namespace shadefit::fit
