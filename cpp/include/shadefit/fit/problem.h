// What to fit, and how hard to try.
//
//   fit::Problem problem{.name = "q", .inputs = {{"d", closed(0, 1)}},
//                        .parameters = fit::numbered_parameters(1, closed(0, 9))};
//   problem.model = [](const Exprs& x, const Exprs& c) { return Exprs{exp2(-c[0] * x[0])}; };
//   problem.target = pointwise([](auto x) { return fuzz::q_integral(x[0]); });
//   const fit::Fit fit = fit::solve(problem);
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "shadefit/expr/rounding.h"
#include "shadefit/expr/trace.h"
#include "shadefit/math/columns.h"
#include "shadefit/math/range.h"

namespace shadefit::fit {

struct Variable {
  std::string name;
  Range range;
};

struct Parameter {
  std::string name;
  Range range = {};
  /// The first start uses it, and the others scatter around it.
  std::optional<double> start = std::nullopt;
};

/// c0, c1, ...
std::vector<Parameter> numbered_parameters(std::size_t count, Range range = {});
std::vector<Parameter> parameters_starting_at(const Column& starts, Range range = {});

/// From inputs and parameters to one to four outputs.
using Model = std::function<Exprs(const Exprs& x, const Exprs& c)>;

/// The fit takes exactly these values at this point.
struct Pin {
  Column at;
  Column values;
};

/// Points and the target's values there.
struct Table {
  Columns x;
  Columns y;
};

struct Problem {
  std::string name = "fit";
  expr::About about = {};
  std::vector<Variable> inputs = {};
  std::vector<Parameter> parameters = {};
  Model model = nullptr;
  /// Called from the thread that called solve.
  Target target = nullptr;
  /// Stands in for the target where only some points are known. Errors are then over its rows.
  std::optional<Table> table = std::nullopt;
  /// For a domain that is not a box: maps the box of the inputs onto it. RMS error is then a mean
  /// over the box.
  std::function<Exprs(const Exprs& box)> chart = nullptr;
  /// Multiplies the error while fitting. Reported errors are not weighted.
  Target weight = nullptr;
  /// Errors are divided by |target|.
  bool relative = false;
  std::vector<Pin> pins = {};
  /// Values that must not be negative anywhere in the domain.
  Model guards = nullptr;
  /// The target again, where it could be traced. The fit's error is then proven.
  std::optional<expr::Tape> traced_target = std::nullopt;
  /// The range that every output must stay in.
  Range bounds = {};
  /// For each input: 1 if the outputs must rise with it, -1 if they must fall, else 0.
  std::vector<int> directions = {};
  /// What the emitted code computes in.
  expr::Precision precision = expr::Precision::float32;
};

inline constexpr int kLeastSquares = 2;
/// Within a few percent of the lowest possible max error.
inline constexpr int kMinimax = 256;

struct Options {
  /// The fit minimises the mean of |error|^power. A power of two, from 2 to 256.
  int power = kMinimax;
  int starts = 8;
  std::uint64_t seed = 0;
  /// Fitted points along each input; 0 chooses by the number of inputs.
  std::size_t grid = 0;
  /// Random points on which errors are measured.
  std::size_t probes = 16384;
  /// The most Levenberg-Marquardt steps at each power.
  int iterations = 150;
  /// For a model whose starts nobody has tuned: it also starts from the data's own scales, and
  /// takes a least-squares fit to its last digit.
  bool thorough = false;
  /// For a slow target: it is evaluated at two sets of `probes` points, and nowhere else.
  bool sparing = false;
  /// Scales the work that proofs may take.
  double proof_effort = 1.0;
};

}  // namespace shadefit::fit
