// Microfacet distributions, masking, and energy compensation. alpha is roughness squared.
#pragma once

#include "shadefit/optics/fresnel.h"

namespace shadefit::optics {

template <class T>
T ggx_d(T n_dot_h, T alpha) {
  SHADER_FUNCTION(ggx_d, n_dot_h, alpha);
  ABOUT("The GGX distribution of normals.", published, "Walter et al. 2007");
  LET(k, alpha / ((1.0 - n_dot_h) * (1.0 + n_dot_h) + square(alpha * n_dot_h)));
  return k * k * (1.0 / kPi);
}

template <class T>
T beckmann_d(T n_dot_h, T alpha) {
  SHADER_FUNCTION(beckmann_d, n_dot_h, alpha);
  ABOUT("The Beckmann distribution of normals.", published, "Beckmann and Spizzichino 1963");
  LET(k, 1.0 / (alpha * max(n_dot_h * n_dot_h, 1e-8)));
  return exp((n_dot_h - 1.0) * (n_dot_h + 1.0) * k / alpha) * (k * k * (1.0 / kPi));
}

template <class T>
T phong_d(T n_dot_h, T alpha) {
  SHADER_FUNCTION(phong_d, n_dot_h, alpha);
  ABOUT("The Phong distribution of normals, with exponent 2 / alpha^2 - 2.", published,
        "Walter et al. 2007");
  LET(k, 1.0 / (alpha * alpha));
  return k * (1.0 / kPi) * safe_pow(n_dot_h, 2.0 * k - 2.0);
}

/// The cosine times (1 + 2 Lambda).
template <class T>
T ggx_stretched(const T& cosine, const T& alpha) {
  return sqrt(alpha * alpha + (1.0 - alpha * alpha) * (cosine * cosine));
}

template <class T>
T ggx_g1(T cosine, T alpha) {
  SHADER_FUNCTION(ggx_g1, cosine, alpha);
  ABOUT("Smith masking of GGX.", published, "Walter et al. 2007");
  return 2.0 * cosine / (cosine + ggx_stretched(cosine, alpha));
}

template <class T>
T ggx_visibility(T n_dot_l, T n_dot_v, T alpha) {
  SHADER_FUNCTION(ggx_visibility, n_dot_l, n_dot_v, alpha);
  ABOUT("Height-correlated Smith masking of GGX, divided by 4 (n.l) (n.v).", published,
        "Heitz 2014");
  return 0.5 /
         max(n_dot_l * ggx_stretched(n_dot_v, alpha) + n_dot_v * ggx_stretched(n_dot_l, alpha),
             1e-12);
}

template <class T>
T smith_g2(T g1_l, T g1_v) {
  SHADER_FUNCTION(smith_g2, g1_l, g1_v);
  ABOUT("Height-correlated masking of any distribution. The separable form is the plain product.",
        published, "Heitz 2014");
  return g1_l * g1_v / max(g1_l + g1_v - g1_l * g1_v, 1e-30);
}

template <class T>
T ggx_g1_karis(T cosine, T alpha) {
  SHADER_FUNCTION(ggx_g1_karis, cosine, alpha);
  ABOUT("Approximate Smith masking of GGX.", published, "Karis 2013");
  return cosine / (cosine * (1.0 - 0.5 * alpha) + 0.5 * alpha);
}

template <class T>
T ggx_g2_hammon(T n_dot_l, T n_dot_v, T alpha) {
  SHADER_FUNCTION(ggx_g2_hammon, n_dot_l, n_dot_v, alpha);
  ABOUT("Approximate height-correlated masking of GGX.", published, "Hammon 2017");
  LET(both, 2.0 * n_dot_l * n_dot_v);
  return both / max(lerp(both, n_dot_l + n_dot_v, alpha), 1e-30);
}

template <class T>
T beckmann_slope(T cosine, T alpha) {
  SHADER_FUNCTION(beckmann_slope, cosine, alpha);
  ABOUT("a = 1 / (alpha tan theta), for Beckmann and Phong masking, which is 1 from a = 4 on.",
        published, "Walter et al. 2007");
  return min(cosine * inverse_sqrt(max(1.0 - cosine * cosine, 1e-12)) / alpha, 4.0);
}

template <class T>
Vec3<T> ggx_brdf(Vec3<T> normal, Vec3<T> l, Vec3<T> v, Vec3<T> f0, T alpha) {
  SHADER_FUNCTION(ggx_brdf, normal, l, v, f0, alpha);
  ABOUT("GGX with height-correlated masking and Schlick's Fresnel, without the cosine.", published,
        "Walter et al. 2007, Heitz 2014");
  LET(h, safe_normalize(l + v));
  LET(n_dot_l, dot(normal, l));
  LET(n_dot_v, dot(normal, v));
  LET(lobe, ggx_d(saturate(dot(normal, h)), alpha) *
                ggx_visibility(saturate(n_dot_l), saturate(n_dot_v), alpha));
  LET(reflectance, f0 + (1.0 - f0) * fifth_power(1.0 - saturate(dot(l, h))));
  return reflectance * select(min(n_dot_l, n_dot_v) > T(0.0), lobe, T(0.0));
}

template <class T>
Vec3<T> multiple_scattering_lobe(T albedo_l, T albedo_v, T mean_albedo, Vec3<T> mean_fresnel) {
  SHADER_FUNCTION(multiple_scattering_lobe, albedo_l, albedo_v, mean_albedo, mean_fresnel);
  ABOUT("The BRDF to add for light that single scattering loses. Albedos are A + B of the DFG.",
        published, "Kulla and Conty 2017");
  LET(lost, max(1.0 - mean_albedo, 1e-6));
  LET(tint, mean_fresnel * mean_fresnel * mean_albedo / max(1.0 - mean_fresnel * lost, 1e-6));
  return tint * ((1.0 - albedo_l) * (1.0 - albedo_v) / (kPi * lost));
}

template <class T>
Vec3<T> multiple_scattering_scale(T albedo_v, Vec3<T> mean_fresnel) {
  SHADER_FUNCTION(multiple_scattering_scale, albedo_v, mean_fresnel);
  ABOUT("A factor on the BRDF that restores the same light. It is not reciprocal.", published,
        "Turquin 2019");
  return 1.0 + mean_fresnel * (1.0 / max(albedo_v, 1e-3) - 1.0);
}

}  // namespace shadefit::optics
