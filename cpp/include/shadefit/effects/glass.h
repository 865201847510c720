// What is seen through a face: rooms, ice, shards and frosted glass.
#pragma once

#include "shadefit/effects/vectors.h"

namespace shadefit::effects {

template <class T>
struct Interior {
  /// In the room [0, 1] x [0, 1] x [-1, 0].
  Vec3<T> hit;
  Vec3<T> cube_direction;
  Vec2<T> room;
  SHADER_STRUCT(Interior, hit, cube_direction, room);
};

template <class T>
Interior<T> interior_mapping(Vec2<T> uv, Vec3<T> v, Vec3<T> room_size, Vec3<T> capture) {
  SHADER_FUNCTION(interior_mapping, uv, v, room_size, capture);
  ABOUT(
      "The wall seen through a window. Each unit of uv is a room [0, 1] x [0, 1] x [-1, 0], whose "
      "cube map was taken at `capture`.",
      reconstructed, "van Dongen 2008");
  LET(room, floor(uv));
  LET(origin, uv - room);
  LET(travel, Vec3<T>{-v.x, -v.y, -abs(v.z)} / room_size);
  LET(ahead, Vec3<T>{select(travel.x > T(0.0), 1.0 - origin.x, origin.x),
                     select(travel.y > T(0.0), 1.0 - origin.y, origin.y), T(1.0)});
  // An axis that the ray does not move along must not stop it, even from its wall.
  LET(reach, max(ahead, 1e-8) / max(abs(travel), 1e-20));
  LET(hit, Vec3<T>{origin.x, origin.y, T(0.0)} + travel * min(reach.x, min(reach.y, reach.z)));
  return {hit, (hit - capture) * room_size, room};
}

template <class T>
Vec2<T> subsurface_offset(Vec3<T> v, T depth, T ior) {
  SHADER_FUNCTION(subsurface_offset, v, depth, ior);
  ABOUT("The shift in uv to a layer at this depth under a flat face.", ours, "exact refraction");
  return xy(v) * (-depth * inverse_sqrt(max(ior * ior - 1.0 + v.z * v.z, 1e-12)));
}

template <class T>
Vec2<T> limited_offset(Vec3<T> v, T depth) {
  SHADER_FUNCTION(limited_offset, v, depth);
  ABOUT("The same shift by offset limiting.", reconstructed, "Cloward 2017, after Oat");
  return xy(v) * -depth;
}

template <class T>
T shard_edge(Texture2D<T> ids, Vec2<T> uv, Vec2<T> shift, Vec2<T> texels) {
  SHADER_FUNCTION(shard_edge, ids, uv, shift, texels);
  ABOUT(
      "1 where a shard's cut face shows: its id changes over the subsurface offset. `texels` is "
      "the map's size.",
      reconstructed, "Brinck and Tang 2020");
  const auto id_at = [&](const Vec2<T>& at) {
    return sample(ids, (floor(at * texels) + 0.5) / texels).x;
  };
  LET(front, id_at(uv));
  LET(back, id_at(uv + shift));
  return select(abs(front - back) > T(0.5 / 255.0), T(1.0), T(0.0));
}

template <class T>
T facet_slope(const T& alpha, const T& share) {
  return alpha * share * inverse_sqrt(max(share - share * share, 1e-30));
}

template <class T>
T refraction_cone(T alpha, T share, T ior) {
  SHADER_FUNCTION(refraction_cone, alpha, share, ior);
  ABOUT(
      "The tangent of the cone that holds this share of the rays through a pane with one GGX face. "
      "It stops at 10, near total reflection.",
      ours, "exact refraction at normal incidence, without Fresnel or masking");
  LET(slope, facet_slope(alpha, share));
  LET(cos2, 1.0 / (1.0 + slope * slope));
  LET(sine, slope * cos2 * (sqrt(ior * ior + (ior * ior - 1.0) * (slope * slope)) - 1.0));
  return min(sine * inverse_sqrt(max(1.0 - sine * sine, 1e-6)), 10.0);
}

template <class T>
struct BlurTap {
  Vec2<T> direction;
  T share;
  SHADER_STRUCT(BlurTap, direction, share);
};

template <class T>
BlurTap<T> blur_tap(T index, T count, Vec2<T> xi) {
  SHADER_FUNCTION(blur_tap, index, count, xi);
  ABOUT(
      "One screen sample: shift it by direction * distance behind the glass * refraction_cone of "
      "its "
      "share. Renew xi every frame. Shares stop at 0.8, since GGX has no finite variance.",
      reconstructed, "Brinck and Tang 2020, on a golden-angle spiral");
  LET(azimuth, 2.0 * kPi * (fract(0.381966011 * index + xi.y + 0.5) - 0.5));
  return {{cos(azimuth), sin(azimuth)}, 0.8 * saturate((index + xi.x) / count)};
}

}  // namespace shadefit::effects
