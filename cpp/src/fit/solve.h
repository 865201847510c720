// From a start to a Fit whose stated error holds in the shader.
#pragma once

#include <expected>

#include "fit/fitter.h"

namespace shadefit::fit {

/// One way to write a fitted model.
struct Form {
  std::vector<std::string> names;
  Column constants;
  /// From the inputs and then the constants.
  expr::Tape model;
};

/// The ways to write a model with these constants, cheapest first. A later one is taken only if
/// rounding does it less harm.
using Rewriter = std::function<std::vector<Form>(const Column& constants)>;

/// Finishes one explored result, makes it safe for a shader, and measures it. Otherwise it says
/// what is wrong.
std::expected<Fit, std::string> deliver(const Fitter& fitter, Dataset& data, Column& constants,
                                        const Rewriter& rewriter = nullptr);

/// Adds the proven or held-out error. Returns the points around an error that sampling had missed,
/// if the proof finds one.
std::optional<Dataset> certify(const Fitter& fitter, const Dataset& data, const Column& constants,
                               Fit& fit);

Fit solve(const Problem& problem, const Options& options, const Rewriter& rewriter);

}  // namespace shadefit::fit
