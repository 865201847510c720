// The exact terms of a real layer of fibres, whose extinction follows their projected area.
#pragma once

#include "shadefit/fuzz/layer.h"

namespace shadefit::fuzz {

/// Light along one direction, as it meets the layer.
template <class T>
struct Beam {
  /// To the normal, and kept above 0.
  T cosine;
  T t_dot_w;
  /// The fibres' projected area.
  T area;
  /// The optical depth along the beam, for a density of 1.
  T depth;
  T unscattered;
  SHADER_STRUCT(Beam, cosine, t_dot_w, area, depth, unscattered);
};

template <class T>
Beam<T> fibre_beam(T n_dot_w, T t_dot_w, T density, T alpha) {
  SHADER_FUNCTION(fibre_beam, n_dot_w, t_dot_w, density, alpha);
  ABOUT("Light along the direction w in SGGX fibres, and the share that crosses them unscattered.",
        published, "Heitz et al. 2015");
  LET(cosine, max(n_dot_w, 1e-6));
  LET(area, slab::sggx_fibre_area(t_dot_w, alpha));
  LET(depth, area / cosine);
  return {cosine, t_dot_w, area, depth, exp2(depth * (-std::numbers::log2e * density))};
}

/// pi times the BRDF of single scattering in white fibres.
template <class T>
T scattered_once(const Beam<T>& light, const Beam<T>& view, const T& u_dot_v, const T& alpha) {
  // This is half of the squared length of u + v.
  LET(closeness, max(1.0 + u_dot_v, 1e-6));
  LET(along, light.t_dot_w + view.t_dot_w);
  LET(stretched, closeness + (0.5 / (alpha * alpha) - 0.5) * square(along));
  LET(exposure, light.area * view.cosine + view.area * light.cosine);
  LET(both_ways, light.unscattered * view.unscattered);
  LET(caught, 0.25 / alpha - 0.25 / alpha * both_ways);
  return caught * square(closeness) / (square(stretched) * exposure);
}

template <class T>
T single_scattering(Vec3<T> n, Vec3<T> t, Vec3<T> u, Vec3<T> v, T density, T alpha) {
  SHADER_FUNCTION(single_scattering, n, t, u, v, density, alpha);
  ABOUT("The BRDF of the light that white SGGX fibres scatter once. It is exact and reciprocal.",
        published, "Heitz et al. 2015, in a plane layer");
  LET(light, fibre_beam(dot(n, u), dot(t, u), density, alpha));
  LET(view, fibre_beam(dot(n, v), dot(t, v), density, alpha));
  LET(value, scattered_once(light, view, dot(u, v), alpha) * (1.0 / kPi));
  return select(min(dot(n, u), dot(n, v)) > T(0.0), value, T(0.0));
}

template <class T>
T charlie_sheen(T n_dot_u, T n_dot_v, T u_dot_v, T roughness) {
  SHADER_FUNCTION(charlie_sheen, n_dot_u, n_dot_v, u_dot_v, roughness);
  ABOUT("The BRDF of glTF's white sheen, without the cosine.", published,
        "Estevez and Kulla 2017, with the visibility of Neubelt and Pettineo 2013");
  LET(lit, saturate(n_dot_u));
  LET(facing, saturate(n_dot_v));
  LET(power, 1.0 / square(roughness));
  LET(sine2, 1.0 - square(lit + facing) / max(2.0 + 2.0 * u_dot_v, 1e-6));
  return (2.0 + power) * safe_pow(sine2, 0.5 * power) /
         (8.0 * kPi * max(lit + facing - lit * facing, 1e-6));
}

}  // namespace shadefit::fuzz
