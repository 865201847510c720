#include "search/judge.h"

#include <algorithm>
#include <ranges>
#include <stdexcept>

#include "shadefit/eval/machine.h"
#include "shadefit/expr/interval.h"

namespace shadefit::search {
namespace {

/// An exact point counts this many times in the search; the final fit then meets it exactly.
constexpr double kPinWeight = 20.0;

/// Rows that lie far apart, with distances stretched near the edges as for Chebyshev points.
std::vector<std::size_t> spread_out(const Columns& x, const std::vector<Range>& box, int count) {
  Columns angles = x;
  for (std::size_t i = 0; i < x.size(); ++i) {
    for (double& value : angles[i]) {
      value = safe_acos(1.0 - 2.0 * (value - box[i].low) / (box[i].high - box[i].low));
    }
  }
  Column distances(row_count(x), kInfinity);
  std::vector<std::size_t> rows;
  while (std::ssize(rows) < count) {
    const std::size_t farthest =
        std::max_element(distances.begin(), distances.end()) - distances.begin();
    rows.push_back(farthest);
    for (std::size_t row = 0; row < distances.size(); ++row) {
      double distance = 0.0;
      for (const Column& angle : angles) {
        distance += square(angle[row] - angle[farthest]);
      }
      distances[row] = min(distances[row], distance);
    }
  }
  return rows;
}

}  // namespace

Judge::Judge(const fit::Problem& problem, const Options& options, const fit::Options& sampling,
             const fit::Corridor& corridor)
    : problem_(problem), corridor_(corridor), power_(options.power) {
  const std::size_t inputs = problem.inputs.size();
  const std::size_t outputs = fit::output_count(problem);
  const fit::Sampler sampler(problem, sampling, outputs);
  pool_ = sampler.training();
  if (!problem.table && !sampling.sparing) {
    // They are in random order, with those near the edges last.
    const auto probes = sampler.probes(1);
    pool_.append(probes->rows(std::views::iota(0UZ, probes->mass.size()) | std::views::stride(4) |
                              std::ranges::to<std::vector>()));
  }
  box_ = fit::closed_box(problem.inputs, problem.precision);
  double scale = 1.0;
  for (const Range& range : box_) {
    scale = std::max({scale, abs(range.low), abs(range.high), 1.0 / (range.high - range.low)});
  }
  const expr::Format format = expr::format_of(problem.precision);
  floor_ = (problem.precision == expr::Precision::half ? 0.5 : 2.0) * format.epsilon *
           fit::size_of(pool_, true);
  points_->epsilon = format.epsilon;
  points_->largest_constant =
      min(1e3 * scale * max(scale, fit::size_of(pool_, false)), format.largest);
  points_->most_constants =
      problem.table ? std::max(2UZ, outputs * pool_.mass.size() / 2) : SIZE_MAX;

  // Each constant needs several points, or it would fit them and nothing between.
  constexpr int kFewest[kMaxInputs] = {32, 96, 192, 320};
  const int for_budget = options.max_ops * (inputs == 1 ? 3 : 6) / 8 * 8;
  points_->count = std::min(std::max(kFewest[inputs - 1], for_budget), kMaxPoints);
  next_spare_ = first_spare_ = points_->count * 3 / 4;
  rows_ = spread_out(pool_.x, box_, points_->count);
  int slot = first_spare_;
  for (const fit::Pin& pin : problem.pins) {
    if (pin.at.size() != inputs || pin.values.size() != outputs) {
      throw std::invalid_argument("an exact point needs a value for each input and output");
    }
    fit::Dataset row = pool_.rows(std::span(rows_).first(1));
    for (std::size_t i = 0; i < inputs; ++i) {
      row.x[i][0] = pin.at[i];
    }
    for (std::size_t i = 0; i < outputs; ++i) {
      row.y[i][0] = pin.values[i];
      row.weights[i][0] = kPinWeight / (problem.relative ? abs(pin.values[i]) : 1.0);
    }
    rows_[--slot] = pool_.mass.size();
    row.mass = {0.0};
    pool_.append(row);
  }
  for (slot = 0; slot < points_->count; ++slot) {
    place(slot, rows_[slot]);
  }
}

void Judge::place(int slot, std::size_t row) {
  rows_[slot] = row;
  for (std::size_t i = 0; i < pool_.x.size(); ++i) {
    points_->x[i][slot] = pool_.x[i][row];
  }
  for (std::size_t i = 0; i < pool_.y.size(); ++i) {
    points_->y[i][slot] = pool_.y[i][row];
    points_->weights[i][slot] = pool_.weights[i][row];
  }
}

void Judge::remember(std::size_t row) {
  if (std::find(rows_.begin(), rows_.end(), row) == rows_.end()) {
    place(next_spare_, row);
    next_spare_ = next_spare_ + 1 < points_->count ? next_spare_ + 1 : first_spare_;
  }
}

Columns Judge::values_of(const expr::Tape& tape) const {
  if (problem_.precision == expr::Precision::half) {
    return expr::RoundedTape(tape, problem_.precision).farthest_from(pool_.y, pool_.x);
  }
  const expr::Schedule schedule(tape, {}, expr::Arithmetic::fast);
  expr::Machine<float> machine(schedule);
  machine.set_uniforms(Column(box_.size()));
  Columns values(pool_.y.size());
  for (std::size_t begin = 0; begin < pool_.mass.size(); begin += expr::Machine<float>::kBlock) {
    const std::size_t count = std::min(expr::Machine<float>::kBlock, pool_.mass.size() - begin);
    machine.load(pool_.x, begin, count);
    machine.run(count);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i].append_range(std::span(machine.output(i), count));
    }
  }
  return values;
}

double Judge::backsliding(const expr::Tape& tape) const {
  if (std::ranges::count(problem_.directions, 0) == std::ssize(problem_.directions)) {
    return 0.0;
  }
  const Columns slopes = expr::evaluate_columns(expr::with_gradients(tape, 0), pool_.x);
  double worst = 0.0;
  for (std::size_t k = 0; k < slopes.size(); ++k) {
    const std::size_t input = k % (box_.size() + 1) - 1;
    for (std::size_t row = 0; input < box_.size() && row < pool_.mass.size(); ++row) {
      // A wrong slope is taken to last for a twentieth of the range.
      const double drop =
          -problem_.directions[input] * slopes[k][row] * (box_[input].high - box_[input].low);
      worst = max(worst, 0.05 * drop * pool_.weights[k / (box_.size() + 1)][row]);
    }
  }
  return worst;
}

Verdict Judge::examine(Candidate candidate, double to_beat, Workspace& workspace) const {
  const auto tuner = SHADEFIT_DISPATCH(tune);
  double seen = tuner(candidate.program, *points_, {std::min(power_, 8), 30}, workspace).norm;
  seen = power_ > 8 ? tuner(candidate.program, *points_, {32, 20}, workspace).norm : seen;
  guard_roots(candidate.program);
  Verdict verdict{candidate, kInfinity, std::nullopt};
  // The working points crowd the edges, so their mean error may be above the domain's.
  const auto tape =
      seen < (power_ > 8 ? 1.0 : 2.0) * to_beat ? candidate.program.tape() : std::nullopt;
  if (!tape) {
    return verdict;
  }

  const Columns values = values_of(*tape);
  double worst = 0.0;
  double sum = 0.0;
  double mass = 0.0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t row = 0; row < pool_.mass.size(); ++row) {
      const double error = abs(values[i][row] - pool_.y[i][row]) * pool_.weights[i][row];
      sum += pool_.mass[row] * (power_ == 2 ? square(error) : square(square(error)));
      mass += pool_.mass[row];
      if (!(error <= worst) && worst < kInfinity) {
        worst = std::isnan(error) ? kInfinity : error;
        verdict.missed = row;
      }
    }
  }
  if (worst < (power_ > 8 ? 1.3 : 6.0) * seen + floor_) {
    verdict.missed.reset();
  }
  double error = power_ > 8 ? worst : pow(sum / mass, power_ == 2 ? 0.5 : 0.25);
  error += error < to_beat ? backsliding(*tape) : 0.0;
  if (error < to_beat && corridor_.holds(*tape, worst) &&
      expr::is_finite_on(*tape, box_, problem_.precision, 4000)) {
    verdict.error = error;
  }
  return verdict;
}

}  // namespace shadefit::search
