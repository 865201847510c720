// What a topic makes from its settings. Each topic has a function `products` that returns this:
//
//   const Products wet = wet::products({.n_liquid = 1.36});
//   std::string hlsl = expr::emit(wet.with_lookups(), expr::Language::hlsl);
#pragma once

#include "shadefit/emit/header.h"
#include "shadefit/fit/contest.h"
#include "shadefit/lut/lut.h"
#include "shadefit/products/settings.h"

namespace shadefit {

/// Throws std::invalid_argument if none has this name.
const expr::Formula& formula_named(std::span<const expr::Formula> formulas, std::string_view name);

/// A square image that a header's functions read: linear RGBA in [0, 1], row by row.
struct GeneratedTexture {
  std::string name;
  std::size_t size = 0;
  std::vector<float> texels;
};

struct Products {
  /// It lacks the LUTs' lookups, which depend on the texel format that the caller chooses.
  expr::Header header;
  std::vector<fit::Fit> fits = {};
  /// By the name of a fit: the published form that it is compared with.
  std::map<std::string, fit::Fit> rivals = {};
  std::vector<lut::Lut> luts = {};
  /// For the header of constants, beside the fits' own.
  std::vector<expr::Constant> constants = {};
  std::vector<GeneratedTexture> textures = {};

  /// Adds the fit, and its formula to the header. It returns that formula's function.
  expr::FunctionPtr add(fit::Fit fit);
  /// The same for a fit with a rival. `formula` stands in for the fit's own, if given.
  expr::FunctionPtr add(fit::Contest contest, std::optional<expr::Formula> formula = {});
  /// Adds everything of the other's but its header's name and summary.
  void append(const Products& other);

  [[nodiscard]] const expr::Formula& formula(std::string_view name) const {
    return formula_named(header.formulas, name);
  }
  /// The header to emit.
  [[nodiscard]] expr::Header with_lookups() const;
  /// A header of the functions that this one starts with, in mixed precision.
  [[nodiscard]] Products half_forms() const;
  /// A header of constants alone, for users who write their own shader code.
  [[nodiscard]] expr::Header constants_header() const;
};

}  // namespace shadefit
