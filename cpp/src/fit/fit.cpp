#include "shadefit/fit/fit.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "fit/fitter.h"
#include "shadefit/emit/header.h"

namespace shadefit::fit {
namespace {

std::vector<std::string> names_of(const std::vector<Variable>& inputs) {
  std::vector<std::string> names(inputs.size());
  std::transform(inputs.begin(), inputs.end(), names.begin(), std::mem_fn(&Variable::name));
  return names;
}

}  // namespace

std::vector<Parameter> numbered_parameters(std::size_t count, Range range) {
  std::vector<Parameter> parameters;
  for (std::size_t i = 0; i < count; ++i) {
    parameters.push_back({std::format("c{}", i), range});
  }
  return parameters;
}

std::vector<Parameter> parameters_starting_at(const Column& starts, Range range) {
  std::vector<Parameter> parameters = numbered_parameters(starts.size(), range);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    parameters[i].start = starts[i];
  }
  return parameters;
}

Exprs Fit::operator()(const Exprs& x) const {
  Exprs arguments = x;
  arguments.insert(arguments.end(), constants.begin(), constants.end());
  return expr::replay(model, arguments);
}

double Fit::rounded_error(expr::Precision precision) const {
  const Columns values = expr::evaluate_rounded(formula().tape(), preview.x, precision);
  double worst = max_error;
  for (std::size_t i = 0; i < values.size(); ++i) {
    for (std::size_t row = 0; row < row_count(values); ++row) {
      const double truth = preview.y.at(i).at(row);
      const double error = abs((values[i][row] - truth) / (relative ? truth : 1.0));
      worst = std::isnan(error) ? kInfinity : max(worst, error);
    }
  }
  return worst;
}

std::string Fit::error_text() const {
  return std::format("max {:.2g}, RMS {:.2g}{}", max_error, rms_error,
                     relative ? ", relative" : "");
}

expr::Formula Fit::formula() const {
  expr::Domains domains;
  for (const Variable& input : inputs) {
    domains[input.name] = input.range;
  }
  expr::About described = about;
  described.accuracy = error_text();
  return {expr::record_function(name, described, names_of(inputs),
                                std::vector<expr::Type>(inputs.size()),
                                [&](const Exprs& x) { return expr::bundle((*this)(x)); }),
          domains};
}

std::string Fit::form() const {
  std::vector<std::string> names = names_of(inputs);
  names.insert(names.end(), parameter_names.begin(), parameter_names.end());
  return expr::statements_of(*expr::record_function(
      name, {}, names, std::vector<expr::Type>(names.size()),
      [&](const Exprs& all) { return expr::bundle(expr::replay(model, all)); }));
}

Fit solve(const Problem& problem, const Options& options) {
  const Fitter fitter(problem, options);
  const Dataset data = fitter.sampler().training();
  std::string fault = "the model has a pole or a NaN in the domain";
  for (Column constants : fitter.explore(data)) {
    fault = fitter.finish(data, constants);
    if (fault.empty()) {
      return fitter.measure(constants);
    }
  }
  throw std::invalid_argument(
      std::format("{}: {}, from every start. Change the model, or its parameters' bounds or starts",
                  problem.name, fault));
}

Fit assess(const Problem& problem, const Column& constants, const Options& options) {
  if (constants.size() != problem.parameters.size()) {
    throw std::invalid_argument(std::format("{} has {} parameters, but got {} constants",
                                            problem.name, problem.parameters.size(),
                                            constants.size()));
  }
  return Fitter(problem, options).measure(constants);
}

}  // namespace shadefit::fit
