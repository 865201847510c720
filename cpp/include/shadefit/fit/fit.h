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
  /// Measured on the emitted code in its own precision, with and without fused multiply-adds.
  double max_error = 0.0;
  double rms_error = 0.0;
  /// A coarse sample of the target, for plots.
  Table preview;
  expr::Precision precision = expr::Precision::float32;
  /// No error in the domain is larger, on any GPU that meets Vulkan's limits.
  std::optional<double> proven_error = std::nullopt;
  /// For a table: the largest error on a row that was left out of the fit. max_error includes it.
  std::optional<double> held_out_error = std::nullopt;
  /// What else is known of its errors and its constraints, as clauses for the header.
  std::vector<std::string> remarks = {};

  /// The model with its constants in place, one expression per output.
  [[nodiscard]] Exprs operator()(const Exprs& x) const;
  /// The same as a tape. Throws std::invalid_argument if a step of constants alone is not finite.
  [[nodiscard]] expr::Tape code() const;
  /// The values that each input is clamped to. An open end is moved a millionth of the way in.
  [[nodiscard]] std::vector<Range> box() const;
  /// The max error if the code is run in this precision. For one that it was not made for, that is
  /// an estimate from the preview.
  [[nodiscard]] double rounded_error(expr::Precision format) const;
  /// As in "max 0.0012, RMS 0.0004".
  [[nodiscard]] std::string error_text() const;
  /// A shader function of the inputs, which it first clamps to the domain unless told not to.
  /// Several outputs come as a vector.
  [[nodiscard]] expr::Formula formula(bool clamps = true) const;
  /// The model in terms of its parameters' names.
  [[nodiscard]] std::string form() const;
};

/// Fits on Ceres from several starts, and returns the best result that provably has no pole or NaN
/// in the domain. The same problem gives the same constants with any thread count or x86
/// instruction set. Throws std::invalid_argument for a faulty problem, or one that no start can
/// satisfy.
Fit solve(const Problem& problem, const Options& options = {});

/// For a fit that was stored and may have been edited since: its errors become those over its
/// preview, where they are larger. Throws std::invalid_argument if it has a pole in its domain.
Fit rechecked(Fit fit);

/// Measures given constants without fitting: for published rivals, and for forms found elsewhere.
Fit assess(const Problem& problem, const Column& constants = {}, const Options& options = {});

}  // namespace shadefit::fit
