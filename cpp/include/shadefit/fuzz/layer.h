// The fuzz layer over a base. n is the layer's normal, t the fibre direction, u points to the light
// and v to the viewer. `density` is the layer's thickness in mean free paths.
#pragma once

#include "shadefit/fuzz/closed_forms.h"
#include "shadefit/fuzz/phase.h"

namespace shadefit::fuzz {

/// The shaded colour is scattered + base_attenuation * (the base layer's own shaded colour).
template <class T>
struct Shading {
  Vec3<T> scattered;
  Vec3<T> base_attenuation;
  SHADER_STRUCT(Shading, scattered, base_attenuation);
};

/// Keeps grazing directions finite, and an empty layer clear even there.
inline constexpr double kMinCosine = 1e-12;

template <class T>
T transmittance(T cosine, T density) {
  SHADER_FUNCTION(transmittance, cosine, density);
  ABOUT("Share of light that crosses the layer unscattered: P_p on the way in, P_e on the way out.",
        published, "Patry 2020");
  return exp(-density / max(cosine, kMinCosine));
}

template <class T>
T layer_response(T n_dot_u, T n_dot_v, T density) {
  SHADER_FUNCTION(layer_response, n_dot_u, n_dot_v, density);
  ABOUT("g(u, v): single scattering in the layer, times the light's cosine, for unit phase.",
        published, "Koenderink and Pont 2002");
  LET(unscattered, transmittance(n_dot_u, density) * transmittance(n_dot_v, density));
  LET(lit, max(n_dot_u, 0.0));
  return (1.0 - unscattered) * lit / (lit + max(n_dot_v, kMinCosine));
}

template <class T>
Vec3<T> fibre_direction(Vec3<T> n, Vec3<T> comb, T tilt) {
  SHADER_FUNCTION(fibre_direction, n, comb, tilt);
  ABOUT("t: the normal, tilted towards `comb`, which is any vector not along n.", ours,
        "a rotation in their plane");
  LET(across, comb - dot(comb, n) * n);
  // With nowhere to lean, the fibre stands up.
  LET(leaning,
      cos(tilt) * n + sin(tilt) * normalize(select(dot(across, across) > T(1e-10), across, n)));
  return normalize(leaning);
}

template <class T>
Vec3<T> softened_normal(Vec3<T> n, Vec3<T> smooth_n, T softness) {
  SHADER_FUNCTION(softened_normal, n, smooth_n, softness);
  ABOUT("The layer's normal: the base's, bent towards the vertex normal or a coarse mip's.",
        reconstructed, "Patry 2020, slide 76");
  return safe_normalize(lerp(n, smooth_n, softness));
}

template <class T>
Shading<T> direct_terms(T n_dot_u, T n_dot_v, Vec3<T> albedo, T density, T phase, T to_base) {
  SHADER_FUNCTION(direct_terms, n_dot_u, n_dot_v, albedo, density, phase, to_base);
  ABOUT(
      "Direct light from the phase function's value and P_s (`to_base`). `scattered` includes "
      "the light's cosine.",
      reconstructed, "Patry 2020");
  LET(p_p, transmittance(n_dot_u, density));
  LET(p_e, transmittance(n_dot_v, density));
  LET(scattered, albedo * (phase * layer_response(n_dot_u, n_dot_v, density)));
  LET(base_attenuation, albedo * ((1.0 - p_p) * to_base * p_e) + p_p * p_e);
  return {scattered, base_attenuation};
}

template <class T>
Shading<T> direct_light(Vec3<T> n, Vec3<T> t, Vec3<T> u, Vec3<T> v, Vec3<T> albedo, T density,
                        T alpha) {
  SHADER_FUNCTION(direct_light, n, t, u, v, albedo, density, alpha);
  ABOUT(
      "One light on SGGX fibres, with the exact P_s, so every argument may vary per pixel. The "
      "colour is light * (scattered + base_attenuation * base BRDF * base cosine).",
      reconstructed, "Patry 2020, with our closed form of P_s");
  LET(n_dot_u, dot(n, u));
  LET(phase, sggx_fibre_phase(u, v, t, alpha));
  LET(to_base, p_s(n_dot_u, dot(t, u), dot(t, n), alpha));
  return direct_terms(n_dot_u, dot(n, v), albedo, density, phase, to_base);
}

template <class T>
Vec3<T> brdf(Vec3<T> n, Vec3<T> t, Vec3<T> u, Vec3<T> v, Vec3<T> albedo, T density, T alpha,
             Vec3<T> base_brdf) {
  SHADER_FUNCTION(brdf, n, t, u, v, albedo, density, alpha, base_brdf);
  ABOUT(
      "The whole BRDF of SGGX fibres over a base with the same normal, without the cosine. It is "
      "not reciprocal.",
      reconstructed, "Patry 2020, with our closed form of P_s");
  LET(n_dot_u, dot(n, u));
  LET(shading, direct_light(n, t, u, v, albedo, density, alpha));
  LET(value, shading.scattered / max(n_dot_u, kMinCosine) + shading.base_attenuation * base_brdf);
  return select(min(n_dot_u, dot(n, v)) > T(0.0), value, splat<3>(T(0.0)));
}

template <class T>
Vec3<T> mean_radiance(Vec3<T> n, Vec3<T> sh_0, Vec3<T> sh_x, Vec3<T> sh_y, Vec3<T> sh_z) {
  SHADER_FUNCTION(mean_radiance, n, sh_0, sh_x, sh_y, sh_z);
  ABOUT(
      "Mean radiance over the hemisphere of n, from RGB irradiance coefficients of the orthonormal "
      "SH 0.282, 0.489 x, 0.489 y and 0.489 z. Band 2 drops out.",
      published, "Patry 2020");
  LET(band_1, n.x * sh_x + n.y * sh_y + n.z * sh_z);
  const double band_0_scale = 0.5 / std::sqrt(kPi) / kPi;
  const double band_1_scale = std::sqrt(0.75 / kPi) * 0.75 / kPi;
  return max(band_0_scale * sh_0 + band_1_scale * band_1, 0.0);
}

template <class T>
Shading<T> ambient_terms(Vec3<T> radiance, Vec3<T> albedo, T returned, T p_e, T q, T mean_to_base) {
  SHADER_FUNCTION(ambient_terms, radiance, albedo, returned, p_e, q, mean_to_base);
  ABOUT(
      "Ambient light from its parts. `returned` is G / (2 pi) * (1 - P_s(v)), and `mean_to_base` "
      "the mean P_s. base_attenuation applies to ambient diffuse and specular alike.",
      reconstructed, "Patry 2020");
  LET(scattered, albedo * radiance * returned);
  LET(base_attenuation, albedo * ((1.0 - q) * mean_to_base * p_e) + q * p_e);
  return {scattered, base_attenuation};
}

template <class T>
T wrapped_cosine(T n_dot_u, T wrap) {
  SHADER_FUNCTION(wrapped_cosine, n_dot_u, wrap);
  ABOUT("A cosine that reaches past the terminator and keeps its energy.", published,
        "McAuley's wrap lighting with exponent 2");
  return 1.5 / (1.0 + wrap) * square(saturate((n_dot_u + wrap) / (1.0 + wrap)));
}

template <class T>
Vec3<T> deferred_terms(T n_dot_u, T n_dot_v, Vec3<T> albedo, T fuzziness, T density, T brightness,
                       T wrap, T phase) {
  SHADER_FUNCTION(deferred_terms, n_dot_u, n_dot_v, albedo, fuzziness, density, brightness, wrap,
                  phase);
  ABOUT(
      "Diffuse BRDF times cosine, blended from Lambert to a wrapped layer whose fibre albedo is "
      "brightness * albedo. There is no base attenuation.",
      reconstructed, "Patry 2020, slides 75-76");
  LET(fuzz, brightness * phase * layer_response(wrapped_cosine(n_dot_u, wrap), n_dot_v, density));
  return albedo * lerp(saturate(n_dot_u) * (1.0 / kPi), fuzz, fuzziness);
}

}  // namespace shadefit::fuzz
