// The shapes that fits over (n.w, t.w) take.
#pragma once

#include "shadefit/fuzz/fits.h"

namespace shadefit::fuzz {

/// c[0] + c[1] mu + c[2] x + c[3] mu^2 + c[4] mu x + c[5] x^2
inline Expr quadratic(const Expr& mu, const Expr& x, std::span<const Expr> c) {
  return c[0] + mu * (c[1] + c[3] * mu + c[4] * x) + x * (c[2] + c[5] * x);
}

/// The floor also keeps it finite when a shader's t is not quite at the fitted tilt.
inline Expr refined(const Exprs& x, const Exprs& c) {
  LET(lean, quadratic(x[0], x[1], c));
  LET(area2, max(quadratic(x[0], x[1], Exprs{1.0, c[6], c[7], c[8], c[9], c[10]}), 0.01));
  return 0.5 + lean * inverse_sqrt(area2);
}

}  // namespace shadefit::fuzz
