// Functions of a distance as piecewise polynomials, so that every kind of profile is integrated by
// the same code, at the same speed.
#pragma once

#include <functional>

#include "shadefit/math/columns.h"

namespace shadefit::skin {

struct Piecewise {
  /// Of each piece of an approximation. Each integration adds one.
  static constexpr std::size_t kTerms = 8;

  /// Where each piece starts, from 0. The last piece has no end.
  Column edges;
  /// `terms` for each piece: of the powers of (x - its edge).
  Column coefficients;
  std::size_t terms = kTerms;

  /// For x >= 0.
  [[nodiscard]] double operator()(double x) const;
  /// The integral from 0, exactly.
  [[nodiscard]] Piecewise integral() const;
};

/// The lengths between which a function has to be resolved.
struct Support {
  /// [0, finest] is one piece, whatever singularity lies at 0.
  double finest = 0.0;
  /// The function counts as 0 from here on.
  double reach = 0.0;
  /// Where it is not smooth, in rising order.
  Column kinks = {};
};

/// Of a function that is not negative. Pieces are halved until each one's error, times its width,
/// is under 2e-8 of the integral so far. It is never evaluated at 0.
Piecewise approximate(const std::function<double(double)>& function, const Support& support);

}  // namespace shadefit::skin
