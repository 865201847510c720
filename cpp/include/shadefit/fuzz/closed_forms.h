// Exact forms of the integrals that the talk fits.
#pragma once

#include "shadefit/expr/trace.h"
#include "shadefit/math/exponential_integral.h"

namespace shadefit::fuzz {

/// Flakes that reflect u upwards fill an elliptic cone, whose visible measure follows from the
/// largest root of a cubic. In float32 it is within about 1e-4 for alpha >= 0.15.
template <class T>
T p_s(T n_dot_u, T t_dot_u, T t_dot_n, T alpha) {
  SHADER_FUNCTION(p_s, n_dot_u, t_dot_u, t_dot_n, alpha);
  ABOUT("Share of the light from u that SGGX fibres scatter down towards the base. Exact.", ours,
        "closed form of the integral that Patry 2020 fits");
  // Below the horizon P_s(u) = 1 - P_s(-u).
  LET(mu, abs(n_dot_u));
  LET(x, select(n_dot_u < T(0.0), -t_dot_u, t_dot_u));
  LET(k, alpha * alpha - 1.0);
  LET(xc, x * t_dot_n);
  LET(q, 2.0 * xc - mu);
  LET(w, x * x + t_dot_n * t_dot_n - mu * q);
  REQUIRE(1.0 + 1e-4 - w, "the three cosines must come from unit vectors n, u and t");
  LET(kx2, k * x * x);
  LET(e1, k * q - mu);
  LET(e2, -1.0 - k * (mu * q + w));
  LET(third, e1 * (1.0 / 3.0));
  LET(spread2, max(third * third - e2 * (1.0 / 3.0), 1e-12));
  LET(skew, third * (third * third - 0.5 * e2) + 0.5 * alpha * alpha * mu);
  LET(spread, sqrt(spread2));
  LET(root, third + 2.0 * spread * cos(safe_acos(skew / (spread2 * spread)) * (1.0 / 3.0)));
  LET(m1, mu + k * (2.0 * xc + kx2 * q));
  LET(m2, 1.0 + kx2 * (2.0 + k * w) + k * square(t_dot_n + k * x * q));
  LET(gap, root - e1);
  LET(cofactor, root * gap + e2);
  LET(aligned, safe_sqrt((m2 + gap * m1) / (1.0 + kx2) + cofactor));
  LET(upwards, saturate(root * aligned / (cofactor + root * (root + gap))));
  return select(n_dot_u < T(0.0), upwards, 1.0 - upwards);
}

/// E2(x), from E1 at the same place.
template <class T>
T second_exponential_integral(const T& x, const T& e1) {
  return exp(-x) - x * e1;
}

template <class T>
T q_integral(T density) {
  SHADER_FUNCTION(q_integral, density);
  ABOUT("Q: share of uniform light that reaches the base unscattered. Exact: 2 E3(density).", ours,
        "closed form of the integral that Patry 2020 fits");
  const T e1 = exponential_integral(max(density, 1e-30));
  return saturate(exp(-density) - density * second_exponential_integral(density, e1));
}

template <class T>
T g_integral(T n_dot_v, T density) {
  SHADER_FUNCTION(g_integral, n_dot_v, density);
  ABOUT("G: the layer's response g(u, v), integrated over the hemisphere of u. Exact.", ours,
        "closed form of the integral that Patry 2020 fits");
  // The floors turn both limits into ordinary values, and move the result by less than 1e-25.
  const T a = max(n_dot_v, 1e-30);
  const T d = clamp(density, 1e-30, 1e3);
  const T e1 = exponential_integral(d);
  const T opaque = 1.0 - a * log(1.0 + 1.0 / a);
  const T escaping = exp(-d / a) * (second_exponential_integral(d, e1) - a * e1) +
                     a * exponential_integral(d + d / a);
  return select(density > T(0.0), 2.0 * kPi * max(opaque - escaping, 0.0), T(0.0));
}

}  // namespace shadefit::fuzz
