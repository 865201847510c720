// Moving textures, and cloth.
#pragma once

#include "shadefit/effects/vectors.h"

namespace shadefit::effects {

template <class T>
struct FlowPhases {
  Vec2<T> uv_0, uv_1, weights;
  SHADER_STRUCT(FlowPhases, uv_0, uv_1, weights);
};

template <class T>
FlowPhases<T> flow_phases(Vec2<T> uv, Vec2<T> velocity, T time, T period) {
  SHADER_FUNCTION(flow_phases, uv, velocity, time, period);
  ABOUT(
      "Two drifting copies of uv, each hidden as it jumps back. The motion vector is velocity * "
      "dt.",
      published, "the two-phase flow map");
  LET(phases, fract(time / period + Vec2<T>{0.0, 0.5}) - 0.5);
  return {uv - velocity * (period * phases.x), uv - velocity * (period * phases.y),
          1.0 - 2.0 * abs(phases)};
}

template <class T>
Vec4<T> flow_crossfade(Texture2D<T> image, Vec2<T> uv, Vec2<T> velocity, T time, T period,
                       Vec4<T> mean, T restore) {
  SHADER_FUNCTION(flow_crossfade, image, uv, velocity, time, period, mean, restore);
  ABOUT(
      "A flowing texture. With restore = 1, it keeps its contrast about its mean through the fade.",
      ours, "the two-phase flow map, with its variance restored");
  LET(flow, flow_phases(uv, velocity, time, period));
  LET(faded, flow.weights.x * sample(image, flow.uv_0) + flow.weights.y * sample(image, flow.uv_1));
  return mean +
         (faded - mean) * lerp(T(1.0), inverse_sqrt(dot(flow.weights, flow.weights)), restore);
}

template <class T>
Vec2<T> atlas_uv(Vec2<T> uv, T time, T frame_rate, Vec2<T> cells, Vec2<T> inset) {
  SHADER_FUNCTION(atlas_uv, uv, time, frame_rate, cells, inset);
  ABOUT(
      "Walks an atlas of (columns, rows) cells from the top left. `inset` is half a texel, in a "
      "cell's uv.",
      reconstructed, "Cloward 2017");
  // The halves keep each quotient away from a whole number, where rounding would pick the cell.
  LET(frame, floor(time * frame_rate) + 0.5);
  LET(line, floor(frame / cells.x));
  LET(cell, Vec2<T>{frame - 0.5 - line * cells.x, line - floor((line + 0.5) / cells.y) * cells.y});
  return (min(max(uv, inset), 1.0 - inset) + cell) / cells;
}

template <class T>
Vec2<T> distorted_uv(Texture2D<T> offsets, Vec2<T> uv, T time, T strength, Vec2<T> scales,
                     Vec2<T> velocity_1, Vec2<T> velocity_2) {
  SHADER_FUNCTION(distorted_uv, offsets, uv, time, strength, scales, velocity_1, velocity_2);
  ABOUT("uv, moved by up to 2 * strength by two scrolling copies of a two-channel noise.",
        reconstructed, "Cloward 2017");
  LET(first, xy(sample(offsets, scales.x * uv + time * velocity_1)));
  LET(second, xy(sample(offsets, scales.y * uv + time * velocity_2)));
  return uv + (first + second - 1.0) * (2.0 * strength);
}

template <class T>
T cloth(T n_dot_v, T rim_scale, T rim_power, T inner_scale, T inner_power) {
  SHADER_FUNCTION(cloth, n_dot_v, rim_scale, rim_power, inner_scale, inner_power);
  ABOUT("A factor on the albedo. It is neither reciprocal nor energy conserving.", published,
        "Cloward 2017, after Hable 2010");
  LET(facing, saturate(n_dot_v));
  return rim_scale * safe_pow(1.0 - facing, rim_power) +
         inner_scale * safe_pow(facing, inner_power);
}

template <class T>
T cloth_mean(T rim_scale, T rim_power, T inner_scale, T inner_power) {
  SHADER_FUNCTION(cloth_mean, rim_scale, rim_power, inner_scale, inner_power);
  ABOUT("Divide cloth by this to keep the mean brightness.", ours, "its cosine-weighted integral");
  return 2.0 *
         (rim_scale / ((rim_power + 1.0) * (rim_power + 2.0)) + inner_scale / (inner_power + 2.0));
}

}  // namespace shadefit::effects
