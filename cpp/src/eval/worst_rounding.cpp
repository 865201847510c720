// Looks for the arguments at which a number format does a formula most harm.
#include <algorithm>
#include <numeric>
#include <ranges>

#include "shadefit/eval/precision.h"
#include "shadefit/math/random.h"

namespace shadefit::expr {
namespace {

constexpr std::size_t kSurvivors = 48;

/// Changes one argument: by a step of any size, or to just inside an edge, where guards give way.
void disturb(const Argument& argument, std::span<double> lanes, Random& random) {
  const Range& range = argument.domain.typical;
  const double width = range.high - range.low;
  const double reach = width * exp2(-random.uniform(0.0, 14.0));
  const bool goes_to_edge = random.uniform() < 0.3;
  const std::size_t chosen = random.below(lanes.size());
  double length2 = 0.0;
  for (double& value : lanes) {
    const double edges[] = {range.low, range.high, clamp(0.0, range.low, range.high)};
    const double from = goes_to_edge && &value == &lanes[chosen] ? edges[random.below(3)] : value;
    value = clamp(from + random.uniform(-reach, reach), range.low, range.high);
    length2 += value * value;
  }
  for (double& value : lanes) {
    value = static_cast<float>(argument.domain.unit_length ? value / sqrt(length2) : value);
  }
}

/// Equal and opposite directions are where half vectors and narrow lobes break down.
void align_directions(const Formula& formula, std::span<double> point, Random& random) {
  std::vector<std::span<double>> directions;
  for (const Argument& argument : formula.arguments()) {
    if (argument.domain.unit_length && argument.lanes == 3) {
      directions.push_back(point.first(3));
    }
    point = point.subspan(argument.lanes);
  }
  if (directions.size() > 1) {
    const double sign = random.below(2) == 0 ? 1.0 : -1.0;
    const auto from = directions[random.below(directions.size())];
    std::ranges::transform(from, directions[random.below(directions.size())].begin(),
                           [&](double value) { return sign * value; });
  }
}

Columns offspring(const Formula& formula, const Columns& parents, std::size_t count,
                  Random& random) {
  Columns children(parents.size());
  for (std::size_t i = 0; i < count; ++i) {
    Column point = row_of(parents, i % row_count(parents));
    if (random.uniform() < 0.1) {
      align_directions(formula, point, random);
    }
    const double chance =
        random.uniform(1.0, 3.0) / static_cast<double>(formula.arguments().size());
    std::span<double> rest = point;
    for (const Argument& argument : formula.arguments()) {
      if (random.uniform() < chance) {
        disturb(argument, rest.first(argument.lanes), random);
      }
      rest = rest.subspan(argument.lanes);
    }
    if (formula.accepts(point)) {
      for (auto&& [column, value] : std::views::zip(children, point)) {
        column.push_back(value);
      }
    }
  }
  return children;
}

/// Each half, and the floats on either side that are farthest from it and still round to it.
Column around_every_half(const Range& range) {
  Column values;
  for (const double half : halves_in(range)) {
    for (const double side : {-0.499, 0.0, 0.499}) {
      const double value = half + side * gap_at(half, Precision::half);
      if (side == 0.0 || (value > range.low && value < range.high)) {
        values.push_back(value);
      }
    }
  }
  return values;
}

WorstRounding worst_of(const Tape& tape, const Columns& points, Precision precision) {
  const Column errors = rounding_errors(tape, points, precision);
  std::vector<std::size_t> rows(errors.size());
  std::ranges::iota(rows, 0);
  std::ranges::stable_sort(rows, std::greater(), [&](std::size_t row) { return errors[row]; });
  rows.resize(std::min(rows.size(), kSurvivors));
  WorstRounding worst{rows.empty() ? 0.0 : errors[rows[0]], Columns(points.size())};
  for (auto&& [kept, column] : std::views::zip(worst.points, points)) {
    std::ranges::transform(rows, std::back_inserter(kept), [&](auto row) { return column[row]; });
  }
  return worst;
}

}  // namespace

Column rounding_errors(const Tape& tape, const Columns& points, Precision precision) {
  constexpr float kRamp[] = {0.2F, 0.3F, 0.4F, 0.5F, 0.5F, 0.6F, 0.7F, 0.8F};
  const int last_source = std::ranges::max(tape.steps, {}, &Step::source).source;
  const std::vector<TextureView> textures(last_source / 4 + 1, {kRamp, 2, 1, 1, 4});
  const Columns exact = evaluate_columns(tape, points, {}, textures);
  const Columns farthest = RoundedTape(tape, precision).farthest_from(exact, points, textures);
  Column worst(row_count(points));
  for (const auto& [rounded_values, exact_values] : std::views::zip(farthest, exact)) {
    for (auto&& [largest, value, truth] : std::views::zip(worst, rounded_values, exact_values)) {
      const double error = abs(value - truth) / max(1.0, abs(truth));
      largest = std::isfinite(error) ? max(largest, error) : kInfinity;
    }
  }
  if (precision == Precision::float32 && std::ranges::any_of(tape.steps, &Step::half)) {
    // At the peak of a mirror-like lobe even float32 is far off, which is not the halves' doing.
    Tape floats = tape;
    for (Step& step : floats.steps) {
      step.half = false;
    }
    const Column unavoidable = rounding_errors(floats, points, precision);
    for (auto&& [error, part] : std::views::zip(worst, unavoidable)) {
      error = error > part ? error - part : 0.0;
    }
  }
  return worst;
}

WorstRounding worst_rounding(const Formula& formula, Precision precision) {
  const Tape& tape = formula.tape();
  if (tape.inputs == 0) {
    return {};
  }
  if (tape.inputs == 1 && precision == Precision::half) {
    Column values = around_every_half(formula.arguments()[0].domain.typical);
    values.append_range(formula.sample_domain(64, 0)[0]);
    std::erase_if(values, [&](double value) { return !formula.accepts({&value, 1}); });
    return worst_of(tape, {values}, precision);
  }
  constexpr int kRounds = 20;
  Random random(0);
  Columns points = formula.sample_domain(1024, 0);
  append_rows(points, offspring(formula, points, 3072, random));
  WorstRounding worst = worst_of(tape, points, precision);
  for (int round = 0; round < kRounds && std::isfinite(worst.error); ++round) {
    append_rows(worst.points, offspring(formula, worst.points, 10 * kSurvivors, random));
    worst = worst_of(tape, worst.points, precision);
  }
  worst.error *= 1.25;
  return worst;
}

}  // namespace shadefit::expr
