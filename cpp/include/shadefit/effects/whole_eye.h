// The lids and the sclera, and the function that puts them together with the iris.
// The origin is the eyeball's centre, the eye looks along z, and lengths are millimetres.
#pragma once

#include "shadefit/effects/caustic.h"
#include "shadefit/effects/eyes.h"

namespace shadefit::effects {

/// The lids are a shell around the eyeball, out to `radius`, with a wedge cut from it. `upper` and
/// `lower` are the unit normals of the wedge's two planes, and point into the opening.
template <class T>
struct Lids {
  Vec3<T> upper, lower;
  T radius;
  SHADER_STRUCT(Lids, upper, lower, radius);
};

template <class T>
Vec3<T> lid_shadow(Vec3<T> position, Vec3<T> l, Lids<T> lids, T light_radius, Vec3<T> reach) {
  SHADER_FUNCTION(lid_shadow, position, l, lids, light_radius, reach);
  ABOUT(
      "The share of a light that passes the lids. The edge is softened by the light's angular "
      "radius, and by the distance that each channel scatters.",
      ours, "a ray against a shell with a wedge cut from it");
  LET(along, dot(position, l));
  LET(travel,
      safe_sqrt(along * along + lids.radius * lids.radius - dot(position, position)) - along);
  LET(leaving, position + travel * l);
  LET(clearance, min(dot(leaving, lids.upper), dot(leaving, lids.lower)));
  LET(penumbra, reach + (light_radius * abs(travel) + 1e-4));
  LET(edge, saturate(0.5 + 0.5 * clearance / penumbra));
  return edge * edge * (3.0 - 2.0 * edge);
}

template <class T>
T lid_occlusion(Vec3<T> position, Lids<T> lids) {
  SHADER_FUNCTION(lid_occlusion, position, lids);
  ABOUT("The share of ambient light that passes the lids.", ours,
        "the form factor of the gap between the lids' rims, taken as straight");
  LET(ball, length(position) + 1e-6);
  LET(across, Vec2<T>{dot(position, lids.upper), dot(position, lids.lower)} * (lids.radius / ball));
  LET(rise, max(sqrt(max(lids.radius * lids.radius - across * across, T(0.0))) - ball, T(1e-4)));
  LET(sines, across * inverse_sqrt(across * across + rise * rise));
  return saturate(0.5 * (sines.x + sines.y));
}

template <class T>
Vec3<T> sclera_light(T n_dot_l, Vec3<T> spread) {
  SHADER_FUNCTION(sclera_light, n_dot_l, spread);
  ABOUT(
      "The light that replaces saturate(n.l) on a ball that scatters. `spread` is the standard "
      "deviation of each channel's Gaussian profile, in radii of the ball.",
      ours, "a parabola that has the blurred cosine's value at the terminator");
  LET(wrap, 1.6 * spread + 1e-4);
  LET(corner, saturate(wrap - abs(n_dot_l)));
  return (saturate(n_dot_l) + 0.25 * corner * corner / wrap) * (1.0 - spread * spread);
}

/// The formula eye_shading, which calls the fit of this eye's ambient light.
expr::Formula eye_shading(const Eye& eye, const expr::FunctionPtr& ambient);

}  // namespace shadefit::effects
