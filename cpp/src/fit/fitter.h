// The steps of a fit, which solve and the two-stage fits put together.
#pragma once

#include "fit/objective.h"
#include "shadefit/fit/fit.h"

namespace shadefit::fit {

class Fitter {
 public:
  Fitter(const Problem& problem, const Options& options);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] const Sampler& sampler() const { return sampler_; }
  [[nodiscard]] const expr::Tape& model() const { return model_.tape; }

  /// The results of every start that could begin, best first.
  [[nodiscard]] std::vector<Column> explore(const Dataset& data) const;
  /// Minimises at each power from `from` to `to`, doubling.
  void climb(const Dataset& data, int from, int to, Column& constants,
             const Column& margins = {}) const;
  /// Takes one explored result to the full power, adds the points where it does worst, and makes
  /// the pins and guards hold. Returns what is wrong with the outcome, if anything.
  [[nodiscard]] std::string finish(Dataset& data, Column& constants) const;
  /// Each point's largest error over the outputs, in exact arithmetic.
  [[nodiscard]] Column errors(const Dataset& data, const Column& constants, bool weighted) const;
  /// The exact points, weighted for the kind of error.
  [[nodiscard]] Dataset pin_data(double mass) const;

 private:
  [[nodiscard]] Objective objective(const Dataset& data, const Column& margins) const;
  void exchange(Dataset& data, Column& constants) const;
  /// Takes a least-squares fit to its last digit.
  void settle(const Dataset& data, Column& constants) const;
  [[nodiscard]] std::string meet_constraints(const Dataset& data, Column& constants) const;
  /// The most that each guard is negative by.
  [[nodiscard]] Column violations(const Columns& x, const Column& constants) const;
  [[nodiscard]] bool meet_pins(double size, Column& constants) const;

  const Problem& problem_;
  Options options_;
  Compiled model_;
  std::optional<Compiled> guards_;
  Sampler sampler_;
  /// Where the guards are enforced. `finish` adds each point at which a proof finds one broken.
  mutable Columns guarded_points_;
};

}  // namespace shadefit::fit
