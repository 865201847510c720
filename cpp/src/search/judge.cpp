#include "search/judge.h"

#include <algorithm>
#include <stdexcept>

#include "shadefit/eval/machine.h"
#include "shadefit/expr/interval.h"

namespace shadefit::search {
namespace {

/// An exact point counts this many times in the search; the final fit then meets it exactly.
constexpr double kPinWeight = 20.0;

std::size_t output_count(const fit::Problem& problem) {
  if (problem.table) {
    return problem.table->y.size();
  }
  Columns middle;
  for (const fit::Variable& input : problem.inputs) {
    middle.push_back({0.5 * (input.range.low + input.range.high)});
  }
  return problem.target(middle).size();
}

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

Judge::Judge(const fit::Problem& problem) {
  const std::size_t inputs = problem.inputs.size();
  checked("the number of inputs", static_cast<double>(inputs), closed(1, kMaxInputs));
  checked("the number of exact points", static_cast<double>(problem.pins.size()), closed(0, 8));
  if (problem.chart) {
    throw std::invalid_argument("a search needs a domain that is a box");
  }
  // Making a sampler checks the domain, which has to happen before the target is called.
  std::ignore = fit::Sampler(problem, {}, 0);
  const std::size_t outputs = output_count(problem);
  checked("the number of outputs", static_cast<double>(outputs), closed(1, kMaxOutputs));
  const fit::Sampler sampler(problem, {.probes = 1024 * inputs}, outputs);
  pool_ = sampler.training();
  if (!problem.table) {
    pool_.append(*sampler.probes(1));
  }
  double scale = 1.0;
  for (const fit::Variable& input : problem.inputs) {
    const Range& range = box_.emplace_back(input.range);
    scale = std::max({scale, abs(range.low), abs(range.high), 1.0 / (range.high - range.low)});
  }
  for (std::size_t i = 0; i < outputs; ++i) {
    for (std::size_t row = 0; row < pool_.mass.size(); ++row) {
      floor_ = max(floor_, 0x1p-22 * abs(pool_.y[i][row]) * pool_.weights[i][row]);
      scale = max(scale, abs(pool_.y[i][row]));
    }
  }
  points_->largest_constant = 1e3 * scale;

  constexpr int kCounts[kMaxInputs] = {32, 96, 192, kMaxPoints};
  points_->count = kCounts[inputs - 1];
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

Verdict Judge::examine(Candidate candidate, double to_beat, Workspace& workspace) const {
  const auto tuner = SHADEFIT_DISPATCH(tune);
  tuner(candidate.program, *points_, {kScorePower, 30}, workspace);
  const double seen = tuner(candidate.program, *points_, {32, 20}, workspace).norm;
  Verdict verdict{candidate, kInfinity, std::nullopt};
  if (!(seen < to_beat) || !candidate.program.folds_finitely(candidate.program.constants())) {
    return verdict;
  }

  const expr::Tape tape = candidate.program.tape();
  const expr::Schedule schedule(tape, {}, expr::Arithmetic::fast);
  expr::Machine<float> machine(schedule);
  machine.set_uniforms(Column(box_.size()));
  double worst = 0.0;
  for (std::size_t begin = 0; begin < pool_.mass.size(); begin += expr::Machine<float>::kBlock) {
    const std::size_t count = std::min(expr::Machine<float>::kBlock, pool_.mass.size() - begin);
    machine.load(pool_.x, begin, count);
    machine.run(count);
    for (std::size_t i = 0; i < pool_.y.size(); ++i) {
      for (std::size_t row = begin; row < begin + count; ++row) {
        const double error =
            abs(machine.output(i)[row - begin] - pool_.y[i][row]) * pool_.weights[i][row];
        if (!(error <= worst)) {
          worst = std::isnan(error) ? kInfinity : error;
          verdict.missed = row;
        }
      }
    }
  }
  if (worst < 1.3 * seen + floor_) {
    verdict.missed.reset();
  }
  if (worst < to_beat && expr::is_finite_on(tape, box_, 4000)) {
    verdict.error = worst;
  }
  return verdict;
}

}  // namespace shadefit::search
