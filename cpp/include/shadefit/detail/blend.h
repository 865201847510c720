// Blends of a synthesised map s over tiling detail d, and their inverses for a target t.
// The namespace is not `detail`, which holds the library's internals.
#pragma once

#include "shadefit/aniso/moments.h"
#include "shadefit/math/colour.h"

namespace shadefit::detail_maps {

template <class T>
T overlay(T s, T d) {
  SHADER_FUNCTION(overlay, s, d);
  ABOUT("The overlay blend. Each argument passes through where the other is 1/2.", published,
        "Patry 2020, slide 114");
  return select(s < T(0.5), 2.0 * s * d, 1.0 - 2.0 * (1.0 - s) * (1.0 - d));
}

template <class T>
T smooth_overlay(T s, T d) {
  SHADER_FUNCTION(smooth_overlay, s, d);
  ABOUT("Overlay without the kink at s = 1/2 that makes dark detail band.", published,
        "Patry 2020, slide 116, by way of a transcription");
  LET(eased, lerp(2.0 * s * d, s, square(max(2.0 * s - 1.0, 0.0))));
  return select(d < T(0.5), eased, overlay(s, d));
}

template <class T>
T invert_overlay(T t, T d) {
  SHADER_FUNCTION(invert_overlay, t, d);
  ABOUT("The s for which overlay(s, d) = t; 1/2 where t = d.", ours, "each branch solved for s");
  return 0.5 + 0.5 * (t - d) / max(select(t < d, d, 1.0 - d), 1e-30);
}

template <class T>
T invert_smooth_overlay(T t, T d) {
  SHADER_FUNCTION(invert_smooth_overlay, t, d);
  ABOUT("The s for which smooth_overlay(s, d) = t; 1/2 where t = d.", ours,
        "Newton's method on a w^3 + a w^2 + d w = t - d, with a = 1/2 - d and w = 2 s - 1");
  LET(a, max(0.5 - d, 0.0));
  LET(rise, max(t - d, 0.0));
  // Two quadratics come within 4%, and each step then squares the error.
  const auto root = [&](const T& bend) {
    return 2.0 * rise / max(d + sqrt(d * d + 4.0 * bend * rise), 1e-30);
  };
  T w = root(a + a * min(root(a), 1.0));
  for (int step = 0; step < 3; ++step) {
    w = w - (w * (d + a * w * (1.0 + w)) - rise) / max(d + a * w * (2.0 + 3.0 * w), 1e-30);
  }
  return select(min(a, rise) > T(0.0), saturate(0.5 + 0.5 * w), invert_overlay(t, d));
}

template <class T>
Vec3<T> blend_normals(Vec3<T> s, Vec3<T> d) {
  SHADER_FUNCTION(blend_normals, s, d);
  ABOUT("Reoriented normal mapping: d, turned by the rotation from z to s.", published,
        "Barre-Brisebois and Hill 2012");
  LET(a, Vec3<T>{s.x, s.y, s.z + 1.0});
  LET(e, Vec3<T>{-d.x, -d.y, d.z});
  return a * (dot(a, e) / max(a.z, 1e-6)) - e;
}

template <class T>
Vec3<T> invert_normals(Vec3<T> t, Vec3<T> d) {
  SHADER_FUNCTION(invert_normals, t, d);
  ABOUT("The s for which blend_normals(s, d) = t. Two channels cannot store it if s.z <= 0.", ours,
        "the blend is a reflection");
  LET(w, Vec3<T>{t.x - d.x, t.y - d.y, t.z + d.z});
  LET(scaled, w * (2.0 * w.z / max(dot(w, w), 1e-30)));
  return {scaled.x, scaled.y, scaled.z - 1.0};
}

template <class T>
Vec3<T> blend_matrices(Vec3<T> s, Vec3<T> d, T beta) {
  SHADER_FUNCTION(blend_matrices, s, d, beta);
  ABOUT("The blend of two anisotropy matrices (xx, xy, yy).", published, "Patry 2020, slide 143");
  return lerp(s, d, beta);
}

template <class T>
Vec3<T> invert_matrices(Vec3<T> t, Vec3<T> d, T beta) {
  SHADER_FUNCTION(invert_matrices, t, d, beta);
  ABOUT("The nearest valid s for which blend_matrices(s, d, beta) = t.", published,
        "Patry 2020, slide 143");
  return aniso::clamped_matrix((t - beta * d) / (1.0 - beta));
}

template <class T>
Vec3<T> adjust_hsv(Vec3<T> rgb, T hue_turns, T saturation, T value) {
  SHADER_FUNCTION(adjust_hsv, rgb, hue_turns, saturation, value);
  ABOUT("Offsets the hue, and multiplies the saturation and the value, each up to 1.", ours,
        "the HSV model of Smith 1978");
  LET(high, max(rgb.x, max(rgb.y, rgb.z)));
  LET(chroma, high - min(rgb.x, min(rgb.y, rgb.z)));
  LET(sixths,
      select(rgb.x >= high, rgb.y - rgb.z,
             select(rgb.y >= high, rgb.z - rgb.x + 2.0 * chroma, rgb.x - rgb.y + 4.0 * chroma)) /
          max(chroma, 1e-10));
  LET(phase, fract(sixths / 6.0 + hue_turns + Vec3<T>{T(0.0), T(2.0 / 3), T(1.0 / 3)}));
  LET(lack, saturate(2.0 - abs(6.0 * phase - 3.0)));
  return saturate(high * value) * (1.0 - saturate(saturation * chroma / max(high, 1e-10)) * lack);
}

template <class T>
Vec3<T> mix_layers(Vec3<T> d0, Vec3<T> d1, Vec3<T> d2, Vec3<T> masks, Vec3<T> neutral) {
  SHADER_FUNCTION(mix_layers, d0, d1, d2, masks, neutral);
  ABOUT("The layers' mean by their masks. Where those sum to less than 1, the rest is `neutral`.",
        ours, "the talk does not define its layering");
  LET(total, masks.x + masks.y + masks.z);
  return (masks.x * d0 + masks.y * d1 + masks.z * d2 + saturate(1.0 - total) * neutral) /
         max(total, 1.0);
}

}  // namespace shadefit::detail_maps
