// The share of scattered light that leaves at once. A white furnace is as good as this fit.
#pragma once

#include "fuzz/sheen_model.h"
#include "shadefit/fuzz/fits.h"

namespace shadefit::fuzz {

/// A polynomial in two variables of a beam.
struct EscapeForm {
  /// For each power of the fibre's variable, the number of powers of the normal's.
  std::vector<std::size_t> rows;
  /// The variables are those of the space in which the fibres are round. Flat fibres need that.
  bool is_stretched = false;

  [[nodiscard]] Expr operator()(const Beam<Expr>& beam, std::span<const Expr> c) const;
};

struct Escape {
  EscapeForm form;
  Column constants;

  [[nodiscard]] Expr operator()(const Beam<Expr>& beam) const {
    return form(beam, Exprs(constants.begin(), constants.end()));
  }
};

/// The albedos of single scattering and of its echo, on a grid of directions down to 89 degrees.
class EscapeTable {
 public:
  EscapeTable(const Fibres& fibres, bool with_echo);

  /// Long polynomials for each of the two, to stand in for them while other terms are fitted.
  [[nodiscard]] std::array<Escape, 2> precise() const;
  /// With a stronger echo, more light would leave than was scattered.
  [[nodiscard]] double strongest_echo() const;
  /// The shortest polynomial that holds a white furnace, for the sum with this echo.
  [[nodiscard]] Escape cheapest(double echo) const;
  /// Its error in the albedo, on fresh directions.
  [[nodiscard]] fit::Fit assess(const Escape& escape, double echo) const;

 private:
  [[nodiscard]] Column total(double echo) const;
  /// The fit, and its largest error relative to what is allowed.
  [[nodiscard]] std::pair<Escape, double> fitted(const EscapeForm& form, const Column& albedo,
                                                 int power) const;

  Fibres fibres_;
  /// n_dot_u and t_dot_u.
  Columns directions_;
  Column once_, echo_;
};

}  // namespace shadefit::fuzz
