// The cost of a set of constants, with its gradient and Gauss-Newton Hessian.
#pragma once

#include "fit/sampler.h"
#include "shadefit/eval/machine.h"

namespace shadefit::fit {

/// A model or a set of guards, traced once and ready to run.
struct Compiled {
  Compiled(const Problem& problem, const Model& model);

  expr::Tape tape;
  std::size_t inputs;
  std::size_t outputs;
  /// The outputs, then each divisor that depends on the parameters.
  expr::Schedule values;
  expr::Schedule gradients;
  bool is_linear;

 private:
  Compiled(const expr::Tape& traced, std::size_t input_count);
};

/// cost + gradient . step + step . hessian step / 2
struct Quadratic {
  double cost = 0.0;
  Column gradient;
  /// Square, with both triangles filled.
  Column hessian;
};

/// One sum over points: the fitted error, the pins, or the guards.
class Term {
 public:
  Term(const Compiled& compiled, Dataset data, bool one_sided = false);

  /// Adds mean(|error / scale|^power) / power, and its derivatives if `total` has room for them.
  /// The cost becomes infinite at a NaN, or where a divisor changes sign between points.
  void add_to(Quadratic& total, const Column& constants, int power, double scale) const;

 private:
  const Compiled* compiled_;
  /// Its masses are square roots.
  Dataset data_;
  bool one_sided_;
};

struct Objective {
  Term errors;
  /// Always squared.
  std::vector<Term> penalties;
  int power = kLeastSquares;
  /// A typical error, which keeps high powers in range.
  double scale = 1.0;

  [[nodiscard]] double cost(const Column& constants) const;
  [[nodiscard]] Quadratic expand(const Column& constants) const;
};

}  // namespace shadefit::fit
