// Where a problem is fitted, and where its error is measured.
#pragma once

#include <map>
#include <memory>
#include <ranges>

#include "shadefit/expr/tape.h"
#include "shadefit/fit/problem.h"

namespace shadefit::fit {

struct Dataset {
  /// In the inputs' box, before the chart.
  Columns box;
  Columns x;
  Columns y;
  /// Per output: what its error is multiplied by while fitting.
  Columns weights;
  /// Each point's share of the domain.
  Column mass;

  void append(const Dataset& more);
  [[nodiscard]] Dataset rows(std::span<const std::size_t> indices) const;
};

/// Each point's error under some constants: the largest over the outputs.
using ErrorOf = std::function<Column(const Dataset&)>;

class Sampler {
 public:
  /// Throws std::invalid_argument if the inputs or the options are faulty.
  Sampler(const Problem& problem, const Options& options, std::size_t outputs);

  /// Chebyshev points, which gather where errors tend to peak. Their masses undo the gathering.
  /// The last inputs are held at `fixed`.
  [[nodiscard]] Dataset grid_points(std::span<const double> fixed = {}) const;
  /// Adds the target's values to points, and checks them.
  [[nodiscard]] Dataset evaluate(Dataset points) const;
  [[nodiscard]] Dataset training() const;
  /// Random points: half of them uniform, and the rest, with no mass, on and near the edges.
  [[nodiscard]] std::shared_ptr<const Dataset> probes(std::uint64_t stream) const;
  /// The same points without the target, which serves for tables too.
  [[nodiscard]] Dataset random_points(std::uint64_t stream) const;
  /// The inputs at points of the box.
  [[nodiscard]] Columns charted(const Columns& box) const;
  /// The highest peaks of the error, each found by closing in from one of the worst probes.
  [[nodiscard]] Dataset peaks(const Dataset& probes, const ErrorOf& error_of) const;
  [[nodiscard]] Table preview() const;
  /// From the box to the inputs.
  [[nodiscard]] const expr::Tape& chart() const { return chart_; }
  /// Whether the probes are every input that a shader can be given.
  [[nodiscard]] bool is_exhaustive() const;
  /// A point, and others at every distance around it. They have no mass.
  [[nodiscard]] Dataset cluster(const Column& centre) const;

 private:
  [[nodiscard]] Dataset table_rows(std::size_t most) const;
  void weigh(Dataset& data) const;
  /// The value of the problem's precision that is nearest to the share `t` of an input's range.
  [[nodiscard]] double input_at(std::size_t input, double t) const;

  const Problem& problem_;
  Options options_;
  std::size_t outputs_;
  expr::Tape chart_;
  /// A table's rows, weighed once.
  std::shared_ptr<const Dataset> table_;
  /// By their stream. Only the thread that may call the target uses them.
  mutable std::map<std::uint64_t, std::shared_ptr<const Dataset>> probes_;
  std::vector<Range> box_;
};

/// The inputs' ranges, with each open end moved a millionth of the way in.
std::vector<Range> closed_box(const std::vector<Variable>& inputs, expr::Precision precision);

/// How many outputs the target has.
std::size_t output_count(const Problem& problem);

/// The largest |target|, weighted or not, or 1 if that is 0. Tolerances are shares of it, so that
/// no result depends on the target's unit.
double size_of(const Dataset& data, bool weighted);

/// Of variables or parameters.
template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& items) {
  return items | std::views::transform(&Named::name) | std::ranges::to<std::vector>();
}

Columns as_one_row(const Column& values);

}  // namespace shadefit::fit
