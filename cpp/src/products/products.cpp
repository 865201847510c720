#include "shadefit/products/products.h"

#include <algorithm>
#include <format>
#include <stdexcept>

#include "shadefit/eval/mixed.h"

namespace shadefit {

const expr::Formula& formula_named(std::span<const expr::Formula> formulas, std::string_view name) {
  const auto found = std::ranges::find_if(
      formulas, [&](const expr::Formula& formula) { return formula.function()->name == name; });
  if (found == formulas.end()) {
    throw std::invalid_argument(std::format("there is no formula called {}", name));
  }
  return *found;
}

expr::FunctionPtr Products::add(fit::Fit fit) {
  return header.formulas.emplace_back(fits.emplace_back(std::move(fit)).formula()).function();
}

expr::FunctionPtr Products::add(fit::Contest contest, std::optional<expr::Formula> formula) {
  rivals.emplace(contest.ours.name, std::move(contest.rival));
  const fit::Fit& ours = fits.emplace_back(std::move(contest.ours));
  return header.formulas.emplace_back(formula ? *std::move(formula) : ours.formula()).function();
}

void Products::append(const Products& other) {
  header.formulas.append_range(other.header.formulas);
  header.start_with.append_range(other.header.start_with);
  header.specialised.insert_range(other.header.specialised);
  fits.append_range(other.fits);
  rivals.insert_range(other.rivals);
  luts.append_range(other.luts);
  constants.append_range(other.constants);
  textures.append_range(other.textures);
}

expr::Header Products::with_lookups() const {
  expr::Header whole = header;
  for (const lut::Lut& table : luts) {
    whole.formulas.push_back(table.lookup());
  }
  return whole;
}

Products Products::half_forms() const {
  Products half{{.name = header.name + "_half",
                 .summary = std::format(
                     "The main functions of the {} header, in half precision wherever that keeps "
                     "them within {} (relative, above 1). They take and return floats.",
                     header.name, expr::kSafeInHalf),
                 .formulas = {}}};
  for (const expr::Formula& formula : header.formulas) {
    if (std::ranges::contains(header.start_with, formula.function()->name)) {
      half.header.formulas.push_back(expr::in_mixed_precision(formula));
    }
  }
  return half;
}

expr::Header Products::constants_header() const {
  expr::Header result{.name = header.name + "_constants",
                      .summary = std::format(
                          "The constants of the {} header, for your own shader code.", header.name),
                      .formulas = {},
                      .constants = constants};
  for (const fit::Fit& fit : fits) {
    std::string inputs;
    for (const fit::Variable& input : fit.inputs) {
      inputs += (inputs.empty() ? "" : ", ") + input.name;
    }
    std::string comment =
        std::format("{}({}), {}: {}", fit.name, inputs, fit.error_text(), fit.form());
    for (const auto& [name, value] : std::views::zip(fit.parameter_names, fit.constants)) {
      result.constants.push_back({fit.name + "_" + name, value, std::exchange(comment, {})});
    }
  }
  return result;
}

}  // namespace shadefit
