#pragma once

#include "shadefit/eval/precision.h"
#include "shadefit/fit/problem.h"

namespace shadefit::fit {

/// A model with its constants and measured errors. It is plain data, which saved fits store.
struct Fit {
  std::string name;
  expr::About about;
  std::vector<Variable> inputs;
  std::vector<std::string> parameter_names;
  Column constants;
  /// From the inputs and then the parameters.
  expr::Tape model;
  bool relative = false;
  double max_error = 0.0;
  double rms_error = 0.0;
  /// A coarse sample of the target, for plots.
  Table preview;

  /// The model with its constants in place, one expression per output.
  [[nodiscard]] Exprs operator()(const Exprs& x) const;
  /// The max error with every constant and step rounded, over the preview, or max_error if larger.
  [[nodiscard]] double rounded_error(expr::Precision precision) const;
  /// As in "max 0.0012, RMS 0.0004".
  [[nodiscard]] std::string error_text() const;
  /// A shader function of the inputs. Several outputs come as a vector.
  [[nodiscard]] expr::Formula formula() const;
  /// The model in terms of its parameters' names.
  [[nodiscard]] std::string form() const;
};

/// Fits on Ceres from several starts, and returns the best result that provably has no pole in the
/// domain. The same problem gives the same constants with any thread count or x86 instruction set.
/// Throws std::invalid_argument for a faulty problem, or one that no start can satisfy.
Fit solve(const Problem& problem, const Options& options = {});

/// Measures given constants without fitting: for published rivals, and for forms found elsewhere.
Fit assess(const Problem& problem, const Column& constants = {}, const Options& options = {});

}  // namespace shadefit::fit
