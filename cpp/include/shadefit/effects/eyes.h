#pragma once

#include "shadefit/effects/vectors.h"
#include "shadefit/optics/microfacet.h"

namespace shadefit::effects {

template <class T>
Vec2<T> iris_position(Vec3<T> position, Vec3<T> n, Vec3<T> v, T iris_z, T ior) {
  SHADER_FUNCTION(iris_position, position, n, v, iris_z, ior);
  ABOUT(
      "The point of the iris plane that is seen through a point of the cornea. The eye looks along "
      "z.",
      published, "Unity HDRP");
  LET(inside, refracted(-v, n, 1.0 / ior));
  return xy(position) + xy(inside) * ((iris_z - position.z) / min(inside.z, -1e-3));
}

template <class T>
T retroreflection(T l_dot_v, T alpha) {
  SHADER_FUNCTION(retroreflection, l_dot_v, alpha);
  ABOUT("A lobe back towards the light, whose integral over the sphere is 1. Mask it to the iris.",
        reconstructed, "Brinck and Tang 2020, with GGX about the light");
  return 0.25 * optics::ggx_d(safe_sqrt(0.5 + 0.5 * l_dot_v), alpha);
}

template <class T>
struct LightPlane {
  T sin_tilt, across, along;
  SHADER_STRUCT(LightPlane, sin_tilt, across, along);
};

template <class T>
LightPlane<T> light_plane(Vec2<T> place, Vec3<T> l) {
  SHADER_FUNCTION(light_plane, place, l);
  ABOUT(
      "The arguments of a caustic's lookup or fit, from a place in radii of the drop or the iris.",
      ours, "a turn about z that tilts the light towards +x");
  LET(sin_tilt, length(xy(l)));
  LET(towards, select(sin_tilt > T(1e-6), xy(l) / max(sin_tilt, 1e-6), Vec2<T>{1.0, 0.0}));
  return {sin_tilt, abs(place.y * towards.x - place.x * towards.y), dot(place, towards)};
}

}  // namespace shadefit::effects
