// Fresnel reflectance of unpolarised light. n + i kappa is relative to the outside.
#pragma once

#include "shadefit/expr/trace.h"

namespace shadefit::optics {

template <class T>
T fifth_power(const T& x) {
  return square(square(x)) * x;
}

template <class T>
T fresnel(T cos_theta, T n, T kappa) {
  SHADER_FUNCTION(fresnel, cos_theta, n, kappa);
  ABOUT("Exact reflectance of a conductor, or of a dielectric if kappa is 0.", published,
        "Fresnel's equations");
  LET(cos2, cos_theta * cos_theta);
  LET(sin2, 1.0 - cos2);
  LET(real, n * n - kappa * kappa - 1.0 + cos2);
  LET(modulus, sqrt(real * real + square(2.0 * n * kappa)));
  LET(mixed, cos_theta * safe_sqrt(2.0 * (modulus + real)));
  LET(s_sum, modulus + cos2);
  LET(p_sum, cos2 * modulus + sin2 * sin2);
  return saturate((s_sum - mixed) * p_sum / max((s_sum + mixed) * (p_sum + mixed * sin2), 1e-30));
}

template <class T>
T fresnel_dielectric(T cos_theta, T n) {
  SHADER_FUNCTION(fresnel_dielectric, cos_theta, n);
  ABOUT("Exact reflectance of a dielectric. It is 1 past the critical angle.", published,
        "Fresnel's equations");
  LET(w, safe_sqrt(n * n - 1.0 + cos_theta * cos_theta));
  LET(scaled, n * n * cos_theta);
  // The offset gives the limits at grazing incidence: 0 for n = 1, and otherwise 1.
  LET(offset, select(n < T(1.0), T(1e-15), T(0.0)));
  LET(r_s, (cos_theta + offset - w) / max(cos_theta + offset + w, 1e-30));
  LET(r_p, (scaled + offset - w) / max(scaled + offset + w, 1e-30));
  return 0.5 * (r_s * r_s + r_p * r_p);
}

template <class T>
T f0_from_index(T n, T kappa) {
  SHADER_FUNCTION(f0_from_index, n, kappa);
  ABOUT("Reflectance at normal incidence.", published, "Fresnel's equations");
  return (square(n - 1.0) + kappa * kappa) / (square(n + 1.0) + kappa * kappa);
}

template <class T>
T index_from_f0(T f0) {
  SHADER_FUNCTION(index_from_f0, f0);
  ABOUT("The index of the dielectric with this F0.", published, "Fresnel's equations");
  LET(root, sqrt(f0));
  return (1.0 + root) / (1.0 - root);
}

template <class T>
T fresnel_schlick(T cos_theta, T f0) {
  SHADER_FUNCTION(fresnel_schlick, cos_theta, f0);
  ABOUT("Approximate reflectance from F0.", published, "Schlick 1994");
  return f0 + (1.0 - f0) * fifth_power(1.0 - cos_theta);
}

template <class T>
T mean_schlick(T f0) {
  SHADER_FUNCTION(mean_schlick, f0);
  ABOUT("The cosine-weighted mean of Schlick's reflectance.", published, "its integral");
  return f0 * (20.0 / 21.0) + 1.0 / 21.0;
}

template <class T>
T fresnel_gaussian(T cos_theta, T f0) {
  SHADER_FUNCTION(fresnel_gaussian, cos_theta, f0);
  ABOUT("Schlick's reflectance with a spherical Gaussian for the power.", published, "Karis 2013");
  return f0 + (1.0 - f0) * exp2((-5.55473 * cos_theta - 6.98316) * cos_theta);
}

template <class T>
T fresnel_f82(T cos_theta, T f0, T f82) {
  SHADER_FUNCTION(fresnel_f82, cos_theta, f0, f82);
  ABOUT("A metal's reflectance from F0 and its value at a cosine of 1/7.", published,
        "Hoffman 2019, Kutz et al. 2021");
  const double x5 = fifth_power(6.0 / 7.0);
  LET(dip, (f0 + (1.0 - f0) * x5 - f82) * (49.0 / (6.0 * x5)));
  LET(x, 1.0 - cos_theta);
  return f0 + fifth_power(x) * (1.0 - f0 - dip * cos_theta * x);
}

template <class T>
T fresnel_exponential(T cos_theta, T f0, T rate, T dip) {
  SHADER_FUNCTION(fresnel_exponential, cos_theta, f0, rate, dip);
  ABOUT("Reflectance from a material's fitted rate and dip, which is 0 for a dielectric.", ours,
        "an exponential that is exact at both ends");
  return f0 + (1.0 - f0 - dip * cos_theta) * (1.0 - cos_theta) * exp2(rate * cos_theta);
}

}  // namespace shadefit::optics
