// Heights, and the normals and parallax that they give.
#pragma once

#include "shadefit/effects/vectors.h"

namespace shadefit::effects {

template <class T>
T decode_height(T stored, T scale_cm, T offset_cm) {
  SHADER_FUNCTION(decode_height, stored, scale_cm, offset_cm);
  ABOUT("Height in cm, within 10 of 0. A texel of 0.5 is neutral.", reconstructed,
        "Brinck and Tang 2020");
  return clamp((2.0 * stored - 1.0) * scale_cm + offset_cm, -10.0, 10.0);
}

template <class T>
Vec3<T> bumped_normal(Vec3<T> n, Vec3<T> dp_dx, Vec3<T> dp_dy, T dh_dx, T dh_dy) {
  SHADER_FUNCTION(bumped_normal, n, dp_dx, dp_dy, dh_dx, dh_dy);
  ABOUT("The normal of a height field, from screen derivatives of position and height in one unit.",
        published, "Mikkelsen 2010");
  LET(r_1, cross(dp_dy, n));
  LET(r_2, cross(n, dp_dx));
  LET(area, dot(dp_dx, r_1));
  return normalize(n - (dh_dx * r_1 + dh_dy * r_2) * select(abs(area) > T(1e-18),
                                                            sign_of(area) / max(abs(area), 1e-18),
                                                            T(0.0)));
}

template <class T>
Vec3<T> faceted_normal(Vec3<T> n, Vec3<T> dp_dx, Vec3<T> dp_dy, T dh_dx, T dh_dy) {
  SHADER_FUNCTION(faceted_normal, n, dp_dx, dp_dy, dh_dx, dh_dy);
  ABOUT("The same by one cross product. It shows the facets of a smooth mesh.", reconstructed,
        "Brinck and Tang 2020");
  LET(raised, cross(dp_dx + dh_dx * n, dp_dy + dh_dy * n));
  return select(dot(raised, raised) > T(1e-30), safe_normalize(raised) * sign_of(dot(raised, n)),
                n);
}

template <class T>
Vec3<T> normal_from_heights(Texture2D<T> heights, Vec2<T> uv, Vec2<T> uv_step, T spacing) {
  SHADER_FUNCTION(normal_from_heights, heights, uv, uv_step, spacing);
  ABOUT(
      "The normal in (u, v, up). `spacing` is a step's length in the heights' unit; wider steps "
      "soften it.",
      published, "central differences");
  const auto fall = [&](const Vec2<T>& by) {
    return sample(heights, uv - by).x - sample(heights, uv + by).x;
  };
  LET(lean, Vec2<T>{fall({uv_step.x, T(0.0)}), fall({T(0.0), uv_step.y})} * (0.5 / spacing));
  return normal_from_slope(lean);
}

template <class T>
T snow_print(T relative_radius, T rim) {
  SHADER_FUNCTION(snow_print, relative_radius, rim);
  ABOUT(
      "A footprint's height: -1 at its centre and 0 at radius 1. A rim of 0.5 conserves the snow.",
      reconstructed, "Brinck and Tang 2020");
  LET(cone, saturate(1.0 - relative_radius));
  return cone * (rim - cone) / (1.0 - rim);
}

template <class T>
T smooth_snow_print(T relative_radius) {
  SHADER_FUNCTION(smooth_snow_print, relative_radius);
  ABOUT("The same with no crease or cusp. It conserves the snow too.", ours, "a polynomial");
  LET(s2, saturate(relative_radius * relative_radius));
  return square(1.0 - s2) * (4.0 * s2 - 1.0);
}

template <class T>
Vec3<T> parallax_position(Vec3<T> position, Vec3<T> v, T n_dot_v, T sunk) {
  SHADER_FUNCTION(parallax_position, position, v, n_dot_v, sunk);
  ABOUT(
      "The point for the depth buffer. `sunk` is the hit's depth times the relief's, in world "
      "units.",
      ours, "the view ray, continued");
  return position - v * (sunk / max(n_dot_v, 0.01));
}

/// Parallax occlusion over a depth map, unrolled: (depths, uv, v, relief) -> uv and depth.
expr::FunctionPtr parallax_occlusion(int steps, int secants);

/// (depths, uv, depth, l, relief, hardness) -> the share of light that reaches a hit.
expr::FunctionPtr parallax_shadow(int steps);

}  // namespace shadefit::effects
