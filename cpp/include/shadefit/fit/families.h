// Ready-made models: polynomials, and ratios of them.
#pragma once

#include "shadefit/fit/two_stage.h"

namespace shadefit::fit {

/// A ratio of polynomials of these total degrees in all the inputs, for each output. With a
/// denominator of degree 0 it is a polynomial.
struct Rational {
  int numerator = 3;
  int denominator = 0;

  /// As in "a polynomial of degree 3". Throws std::invalid_argument unless each degree is 0 to 24.
  [[nodiscard]] std::string text() const;
};

/// The problem's own model and parameters are ignored. The constants are the coefficients of
/// powers: a0, a1... above and b0, b1... below. Where float32 needs it, they are powers of the
/// input mapped to [-1, 1], which costs one op.
Fit solve(Problem problem, const Rational& family, const Options& options = {});

/// The one with the lowest max error within the budget. On a table that is the held-out error, and
/// it must stay tame between the rows. Empty if every one has a pole.
std::optional<Fit> best_rational(const Problem& problem, int max_ops, const Options& options = {});

/// The problem with the family as its model, over all but its last `materials` inputs. This is for
/// a two-stage fit.
Problem with_family(Problem problem, const Rational& family, std::size_t materials);

/// The family as the form that a first-stage constant takes over these materials.
SecondStage second_stage(const Rational& family, const std::vector<Variable>& materials);

}  // namespace shadefit::fit
