#include "shadefit/fit/fit.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <ranges>
#include <stdexcept>

#include "fit/measure.h"
#include "shadefit/emit/header.h"
#include "shadefit/expr/halves.h"
#include "shadefit/expr/interval.h"

namespace shadefit::fit {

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
  // Two fits that are written into one function must not share an array of constants.
  const auto identity = static_cast<int>(std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(constants.data()), constants.size() * sizeof(double)}));
  Exprs arguments = x;
  for (const auto& [parameter, value] : std::views::zip(parameter_names, constants)) {
    arguments.push_back(expr::named_constant(parameter, value, identity));
  }
  return expr::replay(model, arguments);
}

expr::Tape Fit::code() const {
  std::optional<expr::Tape> tape = model.with_constants(constants);
  if (!tape) {
    throw std::invalid_argument(std::format("{} is not finite with its constants", name));
  }
  return *std::move(tape);
}

std::vector<Range> Fit::box() const { return closed_box(inputs, precision); }

double Fit::rounded_error(expr::Precision format) const {
  if (format == precision) {
    return max_error;
  }
  const Column errors = emitted_errors(expr::RoundedTape(code(), format), preview, relative);
  // The preview is too coarse to show every overflow.
  const double own = format == expr::Precision::half ? formula().half_error() : 0.0;
  return std::max(
      {max_error, errors.empty() ? 0.0 : std::ranges::max(errors), std::isinf(own) ? own : 0.0});
}

std::string Fit::error_text() const {
  return std::format("max {}, RMS {:.2g}{}", expr::at_most(max_error), rms_error,
                     relative ? ", relative" : "");
}

expr::Formula Fit::formula(bool clamps) const {
  const bool is_half = precision == expr::Precision::half;
  expr::About described = about;
  described.accuracy =
      std::format("{}, measured in {}", error_text(), is_half ? "half precision" : "float32");
  if (proven_error) {
    described.accuracy += std::format("; proven to be at most {}", expr::at_most(*proven_error));
  }
  for (const std::string& remark : remarks) {
    described.accuracy += "; " + remark;
  }

  const auto record = [&](bool with_clamps) {
    return *expr::record_function(
        name, described, names_of(inputs), std::vector<expr::Type>(inputs.size()), [&](Exprs x) {
          for (auto&& [value, range] :
               std::views::zip(x, with_clamps ? box() : std::vector<Range>())) {
            value = expr::let(value.node()->name, clamped(value, range));
          }
          return expr::bundle((*this)(x));
        });
  };
  expr::Function function = record(clamps);
  if (clamps) {
    function.clamp_ops =
        expr::cost_of(expr::lower(function)).ops - expr::cost_of(expr::lower(record(false))).ops;
  }
  if (is_half) {
    function = expr::with_halves(function, [](const expr::Node&) { return true; });
    function.half = true;
  }
  expr::Domains domains;
  for (const Variable& input : inputs) {
    domains[input.name] = input.range;
  }
  return {std::make_shared<const expr::Function>(std::move(function)), domains};
}

std::string Fit::form() const {
  std::vector<std::string> names = names_of(inputs);
  names.insert(names.end(), parameter_names.begin(), parameter_names.end());
  return expr::statements_of(*expr::record_function(
      name, {}, names, std::vector<expr::Type>(names.size()),
      [&](const Exprs& all) { return expr::bundle(expr::replay(model, all)); }));
}

Fit rechecked(Fit fit) {
  if (!expr::is_finite_on(fit.code(), fit.box())) {
    throw std::invalid_argument(
        std::format("{} has a pole or a NaN in its domain: fit it again", fit.name));
  }
  Table inside{Columns(fit.preview.x.size()), Columns(fit.preview.y.size())};
  for (std::size_t row = 0; row < row_count(fit.preview.x); ++row) {
    const auto accepts = [&](const Variable& input, const Column& x) {
      return input.range.accepts(x[row]);
    };
    if (std::ranges::equal(fit.inputs, fit.preview.x, accepts)) {
      append_rows(inside.x, as_one_row(row_of(fit.preview.x, row)));
      append_rows(inside.y, as_one_row(row_of(fit.preview.y, row)));
    }
  }
  const Column errors =
      emitted_errors(expr::RoundedTape(fit.code(), fit.precision), inside, fit.relative);
  if (!errors.empty() && std::ranges::max(errors) > 1.01 * fit.max_error) {
    fit.max_error = std::ranges::max(errors);
    fit.rms_error = sqrt(std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0) /
                         static_cast<double>(errors.size()));
  }
  fit.proven_error = fit.held_out_error = std::nullopt;
  fit.remarks.clear();
  for (const auto& [input, x] : std::views::zip(fit.inputs, fit.preview.x)) {
    const auto [low, high] = std::ranges::minmax(x);
    if (max(low - input.range.low, input.range.high - high) > 0.01 * (high - low)) {
      fit.remarks.push_back(
          std::format("known only for {} in {}", input.name, closed(low, high).text()));
    }
  }
  return fit;
}

}  // namespace shadefit::fit
