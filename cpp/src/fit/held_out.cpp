#include "fit/held_out.h"

#include <Eigen/LU>
#include <algorithm>
#include <ranges>

#include "fit/starts.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::fit {
namespace {

constexpr std::size_t kFolds = 8;
constexpr std::size_t kRowsThatSettleAConstant = 100;
constexpr std::size_t kMostRowsToInterpolate = 1000;

/// One row for each point, with each input scaled to [0, 1].
Eigen::MatrixXd in_unit_box(const Problem& problem, const Columns& x) {
  Eigen::MatrixXd points(row_count(x), x.size());
  for (Eigen::Index i = 0; i < points.cols(); ++i) {
    const Range& range = problem.inputs[i].range;
    points.col(i) = (Eigen::VectorXd::Map(x[i].data(), points.rows()).array() - range.low) /
                    (range.high - range.low);
  }
  return points;
}

Eigen::MatrixXd distances_between(const Eigen::MatrixXd& from, const Eigen::MatrixXd& to) {
  Eigen::MatrixXd distances(from.rows(), to.rows());
  for (Eigen::Index j = 0; j < to.rows(); ++j) {
    distances.col(j) = (from.rowwise() - to.row(j)).rowwise().norm();
  }
  return distances;
}

/// The polyharmonic spline through the rows: straight between them for power 1, and smooth for 3.
Eigen::MatrixXd interpolated(const Eigen::MatrixXd& rows, const Eigen::MatrixXd& values,
                             const Eigen::MatrixXd& at, int power) {
  const Eigen::Index n = rows.rows();
  const Eigen::Index size = n + rows.cols() + 1;
  const auto terms = [&](const Eigen::MatrixXd& points) {
    Eigen::MatrixXd all(points.rows(), size);
    const Eigen::ArrayXXd r = distances_between(points, rows);
    all << (power == 1 ? Eigen::MatrixXd(-r) : Eigen::MatrixXd(r.cube())), points,
        Eigen::VectorXd::Ones(points.rows());
    return all;
  };
  Eigen::MatrixXd system = Eigen::MatrixXd::Zero(size, size);
  system.topRows(n) = terms(rows);
  system.bottomLeftCorner(size - n, n) = system.topRightCorner(n, size - n).transpose();
  // Repeated rows would make it singular.
  system.diagonal().array() += 1e-11;
  Eigen::MatrixXd right = Eigen::MatrixXd::Zero(size, values.cols());
  right.topRows(n) = values;
  return terms(at) * system.partialPivLu().solve(right);
}

}  // namespace

std::vector<std::vector<std::size_t>> deal_rows(const Problem& problem, std::size_t count) {
  if (!problem.table) {
    return {};
  }
  const Columns& x = problem.table->x;
  const auto ends =
      x | std::views::transform([](const Column& column) { return std::ranges::minmax(column); }) |
      std::ranges::to<std::vector>();
  std::vector<std::size_t> rows;
  Random random(0);
  for (std::size_t row = 0; row < row_count(x); ++row) {
    const auto is_at_end = [&](const Column& column, const auto& end) {
      return column[row] == end.min || column[row] == end.max;
    };
    if (!std::ranges::equal(x, ends, is_at_end)) {
      rows.push_back(row);
      std::swap(rows.back(), rows[random.below(rows.size())]);
    }
  }
  std::vector<std::vector<std::size_t>> hands(std::min(count, rows.size()));
  for (const auto [turn, row] : rows | std::views::enumerate) {
    hands[turn % hands.size()].push_back(row);
  }
  return hands;
}

std::vector<std::size_t> other_rows(std::size_t rows, const std::vector<std::size_t>& hand) {
  std::vector<bool> is_in_hand(rows);
  for (const std::size_t row : hand) {
    is_in_hand[row] = true;
  }
  return std::views::iota(0UZ, rows) |
         std::views::filter([&](std::size_t row) { return !is_in_hand[row]; }) |
         std::ranges::to<std::vector>();
}

std::optional<double> held_out_error(const Fitter& fitter, const Column& constants) {
  const auto table = fitter.sampler().probes(0);
  const std::size_t rows = table->mass.size();
  const auto hands = rows < kRowsThatSettleAConstant * constants.size()
                         ? deal_rows(fitter.problem(), kFolds)
                         : std::vector<std::vector<std::size_t>>();
  if (hands.empty()) {
    return std::nullopt;
  }
  Column worst(hands.size());
  parallel::for_each(hands.size(), [&](std::size_t fold) {
    const Dataset rest = table->rows(other_rows(rows, hands[fold]));
    Column refitted = constants;
    // With too few rows to move them, the constants would remember the rows that were left out.
    if (rest.mass.size() * rest.y.size() < constants.size()) {
      std::ranges::transform(fitter.problem().parameters, refitted.begin(), centre_of);
    }
    fitter.climb(rest, kLeastSquares, fitter.options().power, refitted);
    // A row with no weight is one that the user does not trust.
    const Dataset unseen = table->rows(hands[fold]);
    for (const auto [error, weight] :
         std::views::zip(fitter.errors(unseen, refitted, false), unseen.weights[0])) {
      worst[fold] = weight > 0.0 && std::isfinite(error) ? max(worst[fold], error) : worst[fold];
    }
  });
  return std::ranges::max(worst);
}

Corridor::Corridor(const Problem& problem) : relative_(problem.relative) {
  if (!problem.table || row_count(problem.table->x) > kMostRowsToInterpolate) {
    return;
  }
  x_ = Sampler(problem, {.probes = 1024 * problem.inputs.size()}, 0).random_points(0).box;
  const Eigen::MatrixXd rows = in_unit_box(problem, problem.table->x);
  const Eigen::MatrixXd between = in_unit_box(problem, x_);
  Eigen::MatrixXd values(rows.rows(), problem.table->y.size());
  for (Eigen::Index i = 0; i < values.cols(); ++i) {
    values.col(i) = Eigen::VectorXd::Map(problem.table->y[i].data(), values.rows());
  }
  const Eigen::MatrixXd straight = interpolated(rows, values, between, 1);
  const Eigen::MatrixXd smooth = interpolated(rows, values, between, 3);
  const Eigen::MatrixXd distances = distances_between(between, rows);

  // The two curves cross here and there, so each point takes the widest gap around its nearest row.
  std::vector<Eigen::Index> nearest(between.rows());
  Eigen::MatrixXd widest = Eigen::MatrixXd::Zero(values.rows(), values.cols());
  for (Eigen::Index point = 0; point < between.rows(); ++point) {
    distances.row(point).minCoeff(&nearest[point]);
    widest.row(nearest[point]) =
        widest.row(nearest[point]).cwiseMax((smooth.row(point) - straight.row(point)).cwiseAbs());
  }
  for (Eigen::Index i = 0; i < values.cols(); ++i) {
    middle_.emplace_back(smooth.col(i).begin(), smooth.col(i).end());
    half_width_.emplace_back(
        std::from_range,
        nearest | std::views::transform([&](Eigen::Index row) { return 1.5 * widest(row, i); }));
  }
}

bool Corridor::holds(const expr::Tape& code, double error) const {
  if (x_.empty()) {
    return true;
  }
  const Columns values = expr::evaluate_columns(code, x_);
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (const auto [value, middle, half_width] :
         std::views::zip(values[i], middle_[i], half_width_[i])) {
      // The last term is for a straight table, whose band has no width beyond rounding.
      const double allowed =
          half_width + 2.0 * error * (relative_ ? abs(middle) : 1.0) + 1e-6 * abs(middle);
      if (!(abs(value - middle) <= allowed)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace shadefit::fit
