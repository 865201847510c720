// Diffuse BRDFs, without the cosine.
#pragma once

#include "shadefit/optics/microfacet.h"

namespace shadefit::optics {

template <class T>
Vec3<T> lambert(Vec3<T> albedo) {
  SHADER_FUNCTION(lambert, albedo);
  ABOUT("The constant BRDF.", published, "Lambert 1760");
  return albedo * (1.0 / kPi);
}

template <class T>
Vec3<T> oren_nayar(T n_dot_l, T n_dot_v, T l_dot_v, Vec3<T> albedo, T sigma) {
  SHADER_FUNCTION(oren_nayar, n_dot_l, n_dot_v, l_dot_v, albedo, sigma);
  ABOUT("The qualitative model; sigma is in radians. It loses energy.", published,
        "Oren and Nayar 1994");
  LET(variance, sigma * sigma);
  LET(back, max(l_dot_v - n_dot_l * n_dot_v, 0.0) / max(max(n_dot_l, n_dot_v), 1e-6));
  return lambert(albedo) *
         (1.0 - 0.5 * variance / (variance + 0.33) + 0.45 * variance / (variance + 0.09) * back);
}

template <class T>
Vec3<T> burley_diffuse(T n_dot_l, T n_dot_v, T l_dot_v, Vec3<T> albedo, T roughness) {
  SHADER_FUNCTION(burley_diffuse, n_dot_l, n_dot_v, l_dot_v, albedo, roughness);
  ABOUT("Disney's diffuse. It gains energy when rough.", published, "Burley 2012");
  LET(grazing, roughness * (1.0 + l_dot_v) - 0.5);
  return lambert(albedo) * ((1.0 + grazing * fifth_power(1.0 - n_dot_l)) *
                            (1.0 + grazing * fifth_power(1.0 - n_dot_v)));
}

template <class T>
T eon_scale(const T& roughness) {
  return 1.0 / (1.0 + (0.5 - 2.0 / (3.0 * kPi)) * roughness);
}

template <class T>
T eon_albedo(T cosine, T roughness) {
  SHADER_FUNCTION(eon_albedo, cosine, roughness);
  ABOUT("The albedo of EON's single-scattering lobe.", published, "Portsmouth, Kutz and Hill 2024");
  LET(sine, safe_sqrt(1.0 - cosine * cosine));
  // tan (1 - sin^3), without its 0 / 0 at grazing incidence.
  LET(rim, cosine * (1.0 + sine + sine * sine) / (1.0 + sine));
  LET(g, sine * (safe_acos(cosine) - sine * cosine + (2.0 / 3.0) * (rim - 1.0)));
  return eon_scale(roughness) * (1.0 + roughness * g * (1.0 / kPi));
}

template <class T>
T eon_albedo_fast(T cosine, T roughness) {
  SHADER_FUNCTION(eon_albedo_fast, cosine, roughness);
  ABOUT("eon_albedo to 0.0005, by the authors' polynomial; a refit gains little.", published,
        "Portsmouth, Kutz and Hill 2024");
  LET(x, 1.0 - cosine);
  LET(g, x * (0.0571085289 + x * (0.491881867 + x * (-0.332181442 + x * 0.0714429953))));
  return eon_scale(roughness) * (1.0 + roughness * g);
}

template <class T>
Vec3<T> eon_diffuse(T n_dot_l, T n_dot_v, T l_dot_v, Vec3<T> albedo, T roughness) {
  SHADER_FUNCTION(eon_diffuse, n_dot_l, n_dot_v, l_dot_v, albedo, roughness);
  ABOUT("Energy-preserving Oren-Nayar.", published, "Portsmouth, Kutz and Hill 2024");
  LET(scale, eon_scale(roughness));
  LET(s, l_dot_v - n_dot_l * n_dot_v);
  LET(back, select(s > T(0.0), s / max(max(n_dot_l, n_dot_v), 1e-6), s));
  LET(mean_albedo, scale * (1.0 + (2.0 / 3.0 - 28.0 / (15.0 * kPi)) * roughness));
  return lambert(albedo) * (scale * (1.0 + roughness * back)) +
         multiple_scattering_lobe(eon_albedo(n_dot_l, roughness), eon_albedo(n_dot_v, roughness),
                                  mean_albedo, albedo);
}

}  // namespace shadefit::optics
