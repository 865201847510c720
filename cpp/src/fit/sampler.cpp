#include "fit/sampler.h"

#include <algorithm>
#include <bit>
#include <format>
#include <map>
#include <numeric>
#include <stdexcept>
#include <unordered_map>

#include "shadefit/eval/machine.h"
#include "shadefit/math/random.h"

namespace shadefit::fit {
namespace {

constexpr std::size_t kMaxInputs = 6;
constexpr double kMaxPoints = 1 << 24;

/// Crowds [0, 1] towards its ends.
double gather_at_ends(double t) { return square(sin(0.5 * kPi * t)); }

double in_range(const Range& range, double t) {
  // An open end is approached, but never reached.
  t = clamp(t, range.open_low ? 1e-6 : 0.0, range.open_high ? 1.0 - 1e-6 : 1.0);
  return std::lerp(range.low, range.high, t);
}

std::string describe_point(const Problem& problem, const Columns& x, std::size_t row) {
  std::string text;
  for (std::size_t i = 0; i < x.size(); ++i) {
    text += std::format("{}{} = {:g}", i > 0 ? ", " : "", problem.inputs[i].name, x[i][row]);
  }
  return text;
}

void validate(const Problem& problem, const Options& options) {
  // Only a grid grows with the number of inputs.
  checked("the number of inputs", static_cast<double>(problem.inputs.size()),
          closed(1, problem.table ? 32 : kMaxInputs));
  for (const Variable& input : problem.inputs) {
    if (!(input.range.low < input.range.high) ||
        !std::isfinite(input.range.high - input.range.low)) {
      throw std::invalid_argument(
          std::format("the domain of {} is {}: give a finite range with its low end first",
                      input.name, input.range.text()));
    }
    if (max(-input.range.low, input.range.high) > expr::format_of(problem.precision).largest) {
      throw std::invalid_argument(
          std::format("the domain of {} is {}, which overflows {}", input.name, input.range.text(),
                      problem.precision == expr::Precision::half ? "a half" : "float32"));
    }
  }
  if (options.power < kLeastSquares || options.power > kMinimax ||
      !std::has_single_bit(static_cast<unsigned>(options.power))) {
    throw std::invalid_argument(
        std::format("power is {}, but must be a power of two from 2 to 256", options.power));
  }
  checked("starts", options.starts, closed(1, 1e5));
  checked("iterations", options.iterations, closed(1, 1e6));
  checked("probes", static_cast<double>(options.probes), closed(16, kMaxPoints));
  if (options.grid != 0) {
    checked("grid", static_cast<double>(options.grid),
            closed(3, pow(kMaxPoints, 1.0 / static_cast<double>(problem.inputs.size()))));
  }
  if (!problem.target && (!problem.table || row_count(problem.table->x) == 0)) {
    throw std::invalid_argument("the fit needs a target, or a table with rows");
  }
}

}  // namespace

std::vector<Range> closed_box(const std::vector<Variable>& inputs, expr::Precision precision) {
  std::vector<Range> box;
  for (const auto& [name, range] : inputs) {
    const auto end = [&](double t, bool is_open, double inwards) {
      return is_open ? expr::rounded_towards(in_range(range, t), inwards, precision)
                     : in_range(range, t);
    };
    box.push_back(closed(end(0.0, range.open_low, 1.0), end(1.0, range.open_high, -1.0)));
  }
  return box;
}

std::size_t output_count(const Problem& problem) {
  // The domain has to be checked before the target is called.
  validate(problem, {});
  if (problem.table) {
    return problem.table->y.size();
  }
  Columns middle;
  for (const Variable& input : problem.inputs) {
    middle.push_back({0.5 * (input.range.low + input.range.high)});
  }
  return problem.target(middle).size();
}

double size_of(const Dataset& data, bool weighted) {
  double size = 0.0;
  for (std::size_t i = 0; i < data.y.size(); ++i) {
    for (std::size_t row = 0; row < data.y[i].size(); ++row) {
      size = max(size, abs(data.y[i][row]) * (weighted ? data.weights[i][row] : 1.0));
    }
  }
  return size > 0.0 ? size : 1.0;
}

Columns as_one_row(const Column& values) {
  Columns row;
  for (const double value : values) {
    row.push_back({value});
  }
  return row;
}

void Dataset::append(const Dataset& more) {
  append_rows(box, more.box);
  append_rows(x, more.x);
  append_rows(y, more.y);
  append_rows(weights, more.weights);
  mass.insert(mass.end(), more.mass.begin(), more.mass.end());
}

Dataset Dataset::rows(std::span<const std::size_t> indices) const {
  const auto pick = [&](const Column& column) {
    Column picked(indices.size());
    std::transform(indices.begin(), indices.end(), picked.begin(),
                   [&](std::size_t row) { return column[row]; });
    return picked;
  };
  const auto pick_all = [&](const Columns& columns) {
    Columns picked(columns.size());
    std::transform(columns.begin(), columns.end(), picked.begin(), pick);
    return picked;
  };
  return {pick_all(box), pick_all(x), pick_all(y), pick_all(weights), pick(mass)};
}

Sampler::Sampler(const Problem& problem, const Options& options, std::size_t outputs)
    : problem_(problem), options_(options), outputs_(outputs) {
  validate(problem, options);
  box_ = closed_box(problem.inputs, problem.precision);
  Exprs box;
  for (const Variable& input : problem.inputs) {
    box.push_back(expr::input(input.name));
  }
  chart_ = expr::lower(box, problem.chart ? problem.chart(box) : box);
  if (problem.table && outputs > 0) {
    const auto& [x, y] = *problem.table;
    Dataset all{x, x, y, {}, Column(row_count(x), 1.0 / static_cast<double>(row_count(x)))};
    weigh(all);
    table_ = std::make_shared<Dataset>(std::move(all));
  }
}

Dataset Sampler::grid_points(std::span<const double> fixed) const {
  constexpr std::size_t kSides[kMaxInputs] = {257, 41, 17, 9, 7, 5};
  const std::size_t free = problem_.inputs.size() - fixed.size();
  const std::size_t side = options_.grid != 0 ? options_.grid : kSides[free - 1];
  const double half_step = 0.5 / static_cast<double>(side - 1);
  Columns axes(free);
  Column shares;
  for (const double t : linspace(0.0, 1.0, side)) {
    shares.push_back(gather_at_ends(min(t + half_step, 1.0)) -
                     gather_at_ends(max(t - half_step, 0.0)));
    for (std::size_t i = 0; i < free; ++i) {
      axes[i].push_back(in_range(problem_.inputs[i].range, gather_at_ends(t)));
    }
  }
  for (const double value : fixed) {
    axes.push_back({value});
  }
  Dataset points;
  points.box = tensor_grid(axes);
  points.mass.assign(row_count(points.box), 1.0);
  for (const Column& share : tensor_grid(Columns(free, shares))) {
    std::transform(share.begin(), share.end(), points.mass.begin(), points.mass.begin(),
                   std::multiplies());
  }
  return points;
}

Columns Sampler::charted(const Columns& box) const {
  return problem_.chart ? expr::evaluate_columns(chart_, box) : box;
}

Dataset Sampler::evaluate(Dataset points) const {
  points.x = charted(points.box);
  points.y = problem_.target(points.x);
  weigh(points);
  return points;
}

void Sampler::weigh(Dataset& data) const {
  const std::size_t rows = data.mass.size();
  const auto complete = [&](const Columns& columns) {
    return std::all_of(columns.begin(), columns.end(),
                       [&](const Column& column) { return column.size() == rows; });
  };
  const Columns given = problem_.weight ? problem_.weight(data.x) : Columns{Column(rows, 1.0)};
  if (data.y.size() != outputs_ || given.size() != 1 || !complete(data.y) || !complete(given)) {
    throw std::invalid_argument(std::format(
        "the model has {} outputs and the target {}: each needs a value, and one weight, per point",
        outputs_, data.y.size()));
  }
  data.weights.assign(outputs_, given[0]);
  for (std::size_t output = 0; output < outputs_; ++output) {
    for (std::size_t row = 0; row < rows; ++row) {
      const double value = data.y[output][row];
      double& weight = data.weights[output][row];
      const auto refuse = [&](std::string_view what, double number, std::string_view advice) {
        throw std::invalid_argument(std::format("the {} is {} at {}: {}", what, number,
                                                describe_point(problem_, data.x, row), advice));
      };
      if (!std::isfinite(value)) {
        refuse("target", value, "narrow the domain, or return its limit there");
      }
      if (!(weight >= 0.0 && weight < kInfinity)) {
        refuse("weight", weight, "weights must be finite and not negative");
      }
      if (problem_.relative && value == 0.0) {
        refuse("target", value, "relative error has no meaning there, so fit absolute error");
      }
      weight /= problem_.relative ? abs(value) : 1.0;
    }
  }
}

Dataset Sampler::table_rows(std::size_t most) const {
  const std::size_t rows = table_->mass.size();
  if (rows <= most) {
    return *table_;
  }
  // A stride would fall into step with a table that is a grid.
  Random random(0);
  std::vector<std::size_t> chosen(most);
  for (std::size_t i = 0; i < most; ++i) {
    chosen[i] = (i * rows + random.below(rows)) / most;
  }
  Dataset some = table_->rows(chosen);
  some.mass.assign(most, 1.0 / static_cast<double>(most));
  return some;
}

Dataset Sampler::training() const {
  // Near-minimax fits bring in the worst of the other rows later.
  const std::size_t most = options_.power == kMinimax ? 4096 : SIZE_MAX;
  if (options_.sparing && !problem_.table) {
    Dataset all = *probes(1);
    all.mass.assign(all.mass.size(), 1.0 / static_cast<double>(all.mass.size()));
    return all;
  }
  return problem_.table ? table_rows(most) : evaluate(grid_points());
}

bool Sampler::is_exhaustive() const {
  return problem_.precision == expr::Precision::half && box_.size() == 1 && !table_ &&
         !options_.sparing && expr::halves_in(box_[0]).size() > 1;
}

std::shared_ptr<const Dataset> Sampler::probes(std::uint64_t stream) const {
  auto& kept = probes_[stream];
  if (!kept && is_exhaustive()) {
    Dataset all;
    all.box = {expr::halves_in(box_[0])};
    for (const double half : all.box[0]) {
      all.mass.push_back(expr::gap_at(half, problem_.precision) / (box_[0].high - box_[0].low));
    }
    kept = std::make_shared<Dataset>(evaluate(std::move(all)));
  } else if (!kept) {
    kept = table_ ? table_ : std::make_shared<Dataset>(evaluate(random_points(stream)));
  }
  return kept;
}

double Sampler::input_at(std::size_t input, double t) const {
  return expr::rounded_within(in_range(problem_.inputs[input].range, t), box_[input],
                              problem_.precision);
}

Dataset Sampler::cluster(const Column& centre) const {
  constexpr std::size_t kPoints = 128;
  Random random(0);
  Dataset points;
  points.box.resize(centre.size());
  points.mass.resize(kPoints);
  for (std::size_t row = 0; row < kPoints; ++row) {
    const double reach = row == 0 ? 0.0 : exp2(-random.uniform(4.0, 24.0));
    for (std::size_t i = 0; i < centre.size(); ++i) {
      const Range& range = problem_.inputs[i].range;
      const double t = (centre[i] - range.low) / (range.high - range.low);
      points.box[i].push_back(input_at(i, t + random.uniform(-reach, reach)));
    }
  }
  return evaluate(std::move(points));
}

Dataset Sampler::random_points(std::uint64_t stream) const {
  const std::size_t uniform = options_.probes / 2;
  Random random(stream);
  Dataset points;
  points.mass.assign(uniform, 1.0 / static_cast<double>(uniform));
  points.mass.resize(options_.probes, 0.0);
  for (std::size_t i = 0; i < box_.size(); ++i) {
    Column& column = points.box.emplace_back(options_.probes);
    for (std::size_t row = 0; row < column.size(); ++row) {
      const double t = random.uniform();
      const double near_edge = saturate(1.1 * t - 0.05);
      const double crowded = square(near_edge) * (3.0 - 2.0 * near_edge);
      column[row] = input_at(i, row < uniform ? t : crowded);
    }
  }
  return points;
}

Dataset Sampler::peaks(const Dataset& probes, const ErrorOf& error_of) const {
  constexpr std::size_t kTries = 16;
  const Column errors = error_of(probes);
  const auto dimensions = static_cast<double>(probes.box.size());
  double reach = pow(static_cast<double>(errors.size()), -1.0 / dimensions);

  // The worst probe of each coarse cell, so that one wide peak does not take every place.
  const double cells = std::round(pow(1024.0, 1.0 / dimensions));
  std::unordered_map<std::int64_t, std::size_t> worst_in_cell;
  for (std::size_t row = 0; row < errors.size(); ++row) {
    double cell = 0.0;
    for (std::size_t i = 0; i < probes.box.size(); ++i) {
      const Range& range = problem_.inputs[i].range;
      cell = cell * (cells + 1.0) +
             floor(cells * (probes.box[i][row] - range.low) / (range.high - range.low));
    }
    std::size_t& worst =
        worst_in_cell.try_emplace(static_cast<std::int64_t>(cell), row).first->second;
    worst = errors[row] > errors[worst] ? row : worst;
  }
  std::vector<std::size_t> rows;
  for (const auto& entry : std::map(worst_in_cell.begin(), worst_in_cell.end())) {
    rows.push_back(entry.second);
  }
  std::stable_sort(rows.begin(), rows.end(),
                   [&](std::size_t a, std::size_t b) { return errors[a] > errors[b]; });
  // Few probes mean a costly target. A near-minimax fit has too many equal peaks to skimp, though.
  const std::size_t affordable =
      options_.power == kMinimax ? 48 : std::clamp<std::size_t>(options_.probes / 256, 4, 48);
  rows.resize(std::min(rows.size(), problem_.table ? 256 : affordable));
  Dataset best = probes.rows(rows);

  Random random(0);
  const bool refines = !problem_.table && !options_.sparing && !is_exhaustive();
  for (int round = 0; round < 9 && refines; ++round, reach *= 0.4) {
    Dataset around;
    around.mass.resize(rows.size() * kTries);
    for (std::size_t i = 0; i < best.box.size(); ++i) {
      const Range& range = problem_.inputs[i].range;
      Column& column = around.box.emplace_back(around.mass.size());
      for (std::size_t row = 0; row < column.size(); ++row) {
        const double t = (best.box[i][row / kTries] - range.low) / (range.high - range.low);
        column[row] = input_at(i, t + (row % kTries == 0 ? 0.0 : random.uniform(-reach, reach)));
      }
    }
    around = evaluate(std::move(around));
    const Column found = error_of(around);
    for (std::size_t peak = 0; peak < rows.size(); ++peak) {
      const double* tries = &found[peak * kTries];
      rows[peak] = std::max_element(tries, tries + kTries) - found.data();
    }
    best = around.rows(rows);
  }
  return best;
}

Table Sampler::preview() const {
  const std::size_t dimensions = problem_.inputs.size();
  Dataset points;
  if (problem_.table) {
    points = table_rows(1024);
  } else if (options_.sparing) {
    std::vector<std::size_t> rows(std::min<std::size_t>(options_.probes, 1024));
    std::ranges::iota(rows, 0);
    points = probes(2)->rows(rows);
  } else {
    constexpr std::size_t kSides[kMaxInputs] = {201, 33, 10, 6, 4, 3};
    Columns axes;
    for (const Variable& input : problem_.inputs) {
      Column& axis = axes.emplace_back(linspace(0.0, 1.0, kSides[dimensions - 1]));
      std::transform(axis.begin(), axis.end(), axis.begin(),
                     [&](double t) { return in_range(input.range, t); });
    }
    points.box = tensor_grid(axes);
    points.mass.resize(row_count(points.box));
    points = evaluate(std::move(points));
  }
  return {std::move(points.x), std::move(points.y)};
}

}  // namespace shadefit::fit
