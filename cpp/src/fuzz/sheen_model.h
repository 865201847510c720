// Our model of the layer: exact single scattering, plus terms that are products of a function of u
// and the same function of v. That makes it reciprocal.
//
// White fibres divide a beam four ways. It crosses unscattered, leaves after one scattering,
// diffuses up, or diffuses down to the base. Light that diffuses leaves as it would have come in.
// The four shares add up to 1, so the model holds a white furnace as well as the second is fitted.
#pragma once

#include <optional>

#include "shadefit/fuzz/sheen.h"
#include "shadefit/math/columns.h"

namespace shadefit::fuzz {

template <class T>
struct Fate {
  /// Of the light that is scattered at all, the share that leaves at once.
  T escape;
  /// Shares of the whole beam.
  T up, down;
  SHADER_STRUCT(Fate, escape, up, down);
};

/// `upwards` is the share of the diffusing light that goes up.
inline Fate<Expr> fate_of(const Beam<Expr>& beam, const Expr& escape, const Expr& upwards) {
  LET(stays, saturate(1.0 - escape));
  LET(diffuses, stays - stays * beam.unscattered);
  LET(up, diffuses * saturate(upwards));
  return {escape, up, diffuses - up};
}

/// What narrow, dense fibres need besides, for each direction.
struct Detail {
  /// The light that diffuses up is two terms, and this share of it is in the first.
  Expr first_share;
  /// As in Layer, for the light that diffuses down.
  Expr bounces;
};

struct Ray {
  Beam<Expr> beam;
  Fate<Expr> fate;
  std::optional<Detail> detail = std::nullopt;
};

/// The layer as a whole. Its means are cosine-weighted over the hemisphere.
struct Layer {
  Expr alpha;
  /// How many times, beyond the first, diffusing light meets a fibre.
  Expr bounces;
  Expr mean_unscattered, mean_down;
  /// Of each term of the light that diffuses up.
  Expr mean_up, mean_second_up = 0.0;
  /// Scales the part of double scattering that keeps the shape of single scattering.
  Expr echo = 0.0;
  /// That part's mean, relative to single scattering's.
  Expr mean_echo = 0.0;
  /// The mean of Detail's bounces.
  Expr mean_bounces = 0.0;
};

/// The shape of that echo, from the two beams' depths. Grazing light scatters too near the top for
/// one.
inline Expr echo_shape(const Expr& depth_u, const Expr& depth_v) {
  return 10.0 / (6.0 + depth_u + depth_v);
}

/// What is left of diffusing light in coloured fibres. A Colour is a scalar or a vector.
template <class Colour>
Colour surviving(const Colour& albedo, const Expr& bounces) {
  LET(fibre, saturate(albedo));
  // The first form saves an op. Only in the second can intervals show that there is no pole.
  return saturate(fibre / (bounces.node()->op == expr::Op::constant
                               ? (1.0 + bounces) - bounces * fibre
                               : 1.0 + bounces * (1.0 - fibre)));
}

template <class Colour>
Colour reaching_base(const Ray& ray, const Colour& albedo, const Colour& survives) {
  return ray.beam.unscattered +
         (ray.detail ? surviving(albedo, ray.detail->bounces) : survives) * ray.fate.down;
}

/// Dividing by this sums all the bounces between the base and the fibres.
template <class Colour>
Colour untrapped(const Layer& layer, const Colour& survives, const Colour& base_albedo) {
  LET(returned, clamp(1.0 - layer.mean_unscattered - layer.mean_down, 0.0, 0.9999));
  return 1.0 - returned * saturate(survives * base_albedo);
}

/// The BRDF times the light's cosine, less the light that crosses unscattered both ways.
template <class Colour>
Colour scattered_light(const Layer& layer, const Ray& u, const Ray& v, const Expr& n_dot_u,
                       const Expr& u_dot_v, const Colour& albedo, const Colour& base_albedo) {
  LET(once, scattered_once(u.beam, v.beam, u_dot_v, layer.alpha));
  Expr coupling = 1.0 / max(layer.mean_up, 1e-9);
  if (u.detail && v.detail) {
    const Expr& first_u = u.detail->first_share;
    const Expr& first_v = v.detail->first_share;
    coupling = first_u * first_v * coupling +
               (1.0 - first_u) * (1.0 - first_v) * (1.0 / max(layer.mean_second_up, 1e-9));
  }
  const Expr diffuse = u.fate.up * v.fate.up * coupling;
  LET(again,
      u.detail ? diffuse + layer.echo * echo_shape(u.beam.depth, v.beam.depth) * once : diffuse);
  LET(survives, surviving(albedo, layer.bounces));
  LET(through, reaching_base(u, albedo, survives) * reaching_base(v, albedo, survives));
  LET(via_base,
      through / untrapped(layer, survives, base_albedo) - u.beam.unscattered * v.beam.unscattered);
  return (albedo * (once + survives * again) + base_albedo * via_base) *
         (saturate(n_dot_u) * (1.0 / kPi));
}

/// The same under a uniform sky of radiance 1.
template <class Colour>
Colour scattered_sky(const Layer& layer, const Ray& v, const Colour& albedo,
                     const Colour& base_albedo) {
  LET(once, saturate(v.fate.escape) * (1.0 - v.beam.unscattered) * (1.0 / (1.0 + layer.mean_echo)));
  LET(again, v.detail ? v.fate.up + layer.mean_echo * once : v.fate.up);
  LET(survives, surviving(albedo, layer.bounces));
  LET(sky_on_base,
      layer.mean_unscattered +
          (v.detail ? surviving(albedo, layer.mean_bounces) : survives) * layer.mean_down);
  LET(through, sky_on_base * reaching_base(v, albedo, survives));
  LET(via_base, through / untrapped(layer, survives, base_albedo) -
                    layer.mean_unscattered * v.beam.unscattered);
  return albedo * (once + survives * again) + base_albedo * via_base;
}

/// (n_dot_u, t_dot_u, t_dot_n, alpha, density) -> the albedo of single scattering, or of its echo.
Columns albedo_of_once(const Columns& arguments);
Columns albedo_of_echo(const Columns& arguments);

/// The columns (n_dot_w, w's part towards the fibres, weight) of a cosine-weighted mean.
Columns hemisphere_rule(int side);

}  // namespace shadefit::fuzz
