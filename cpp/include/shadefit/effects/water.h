// Droplets, rain streaks and ripples.
#pragma once

#include "shadefit/effects/vectors.h"

namespace shadefit::effects {

template <class T>
T droplet_height(T mask, T threshold, T peak) {
  SHADER_FUNCTION(droplet_height, mask, threshold, peak);
  ABOUT("Height from a wetness mask, for the specular normal alone.", reconstructed,
        "Brinck and Tang 2020");
  return peak * saturate((mask - threshold) / (1.0 - threshold));
}

template <class T>
T droplet_shadow(Vec2<T> place, Vec3<T> l, T contact_angle) {
  SHADER_FUNCTION(droplet_shadow, place, l, contact_angle);
  ABOUT("0 where a spherical drop of base radius 1 blocks the light, else 1. Add its caustic.",
        ours, "a ray against the cap");
  LET(radius, 1.0 / sin(contact_angle));
  LET(from_centre, Vec3<T>{place.x, place.y, radius * cos(contact_angle)});
  LET(approach, min(dot(from_centre, l), 0.0));
  return select(dot(place, place) - approach * approach < T(1.0), T(0.0), T(1.0));
}

template <class T>
T warped_time(T time, Vec3<T> amplitudes, Vec3<T> frequencies, Vec3<T> phases) {
  SHADER_FUNCTION(warped_time, time, amplitudes, frequencies, phases);
  ABOUT("Time that hurries and stalls, and never runs back. Frequencies are angular.",
        reconstructed, "Brinck and Tang 2020");
  REQUIRE(1.000001 - abs(amplitudes.x) - abs(amplitudes.y) - abs(amplitudes.z),
          "the sizes of the amplitudes must add up to at most 1");
  return time + dot(amplitudes / frequencies, sin(frequencies * time + phases));
}

template <class T>
struct Streaks {
  /// Where water stands, and where running water has wiped the blur away.
  T drops, cleared;
  SHADER_STRUCT(Streaks, drops, cleared);
};

template <class T>
Vec2<T> rain_streak(Texture2D<T> streaks, Vec2<T> uv, T time, T speed) {
  SHADER_FUNCTION(rain_streak, streaks, uv, time, speed);
  ABOUT("The trail and the leading drop of one set of streaks, which run towards rising v.",
        reconstructed, "Brinck and Tang 2020");
  LET(u, uv.x + 0.004 * sin(6.0 * kPi * uv.y) + 0.002 * sin(14.0 * kPi * uv.y));
  LET(lane, sample(streaks, Vec2<T>{u, uv.y}).w);
  LET(travelled,
      speed * (0.5 + lane) *
          warped_time<T>(time + 3.0 * lane, {0.5, 0.3, 0.15}, {2.1, 4.7, 9.3}, {0.0, 1.0, 2.0}));
  return xy(sample(streaks, Vec2<T>{u, uv.y - travelled}));
}

template <class T>
Streaks<T> rain_on_glass(Texture2D<T> streaks, Vec2<T> uv, T time, T speed) {
  SHADER_FUNCTION(rain_on_glass, streaks, uv, time, speed);
  ABOUT("Four sets of streaks over still drops. `speed` is in v per second.", reconstructed,
        "Brinck and Tang 2020");
  Vec2<T> running = rain_streak(streaks, uv, time, speed);
  for (const double copy : {1.0, 2.0, 3.0}) {
    running =
        max(running, rain_streak(streaks, uv + Vec2<T>{0.27 * copy, 0.41 * copy}, time, speed));
  }
  LET(moving, running);
  LET(still, sample(streaks, uv).z * (1.0 - moving.x));
  return {max(moving.y, still), max(moving.x, moving.y)};
}

template <class T>
Vec2<T> ripple_slope(Vec4<T> texel, T time, T weight) {
  SHADER_FUNCTION(ripple_slope, texel, time, weight);
  ABOUT("One layer of rings. The texel holds nearness to a drop's centre, direction and phase.",
        published, "Lagarde 2013, Water drop 2b");
  LET(age, fract(texel.w + time));
  LET(wave, sin(kPi * clamp(9.0 * (age - 1.0 + texel.x), 0.0, 3.0)));
  LET(size, 0.35 * saturate(0.2 + 0.8 * weight - age) * texel.x * wave);
  return (2.0 * Vec2<T>{texel.y, texel.z} - 1.0) * size;
}

template <class T>
Vec3<T> ripple_normal(Texture2D<T> ripples, Vec2<T> uv, T time, T intensity) {
  SHADER_FUNCTION(ripple_normal, ripples, uv, time, intensity);
  ABOUT("Water's normal under rain: four layers, which come in as the intensity rises.", published,
        "Lagarde 2013, Water drop 2b");
  LET(weights, saturate(4.0 * intensity - Vec4<T>{0.0, 1.0, 2.0, 3.0}));
  LET(times, time * Vec4<T>{1.6, 1.36, 1.488, 1.808} + Vec4<T>{0.0, 0.32, 0.72, 1.12});
  const auto layer = [&](double u, double v, const T& when, const T& weight) {
    return weight * ripple_slope(sample(ripples, uv + Vec2<T>{u, v}), when, weight);
  };
  LET(lean, layer(0.25, 0.0, times.x, weights.x) + layer(-0.55, 0.3, times.y, weights.y) +
                layer(0.6, 0.85, times.z, weights.z) + layer(0.5, -0.75, times.w, weights.w));
  return normal_from_slope(lean);
}

}  // namespace shadefit::effects
