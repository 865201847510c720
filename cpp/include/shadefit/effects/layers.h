// Materials in layers. Heights are centimetres, and normals are in tangent space.
#pragma once

#include "shadefit/effects/vectors.h"

namespace shadefit::effects {

template <class T>
T height_blend(T height_0, T height_1, T mask_0, T mask_1, T softness) {
  SHADER_FUNCTION(height_blend, height_0, height_1, mask_0, mask_1, softness);
  ABOUT("The weight of the second of two layers. A mask of 0 does not force a weight of 0.",
        published, "Advanced Terrain Texture Splatting");
  LET(lead, (height_1 + mask_1) - (height_0 + mask_0));
  LET(loser, max(softness - abs(lead), 0.0));
  return select(lead < T(0.0), loser, softness) / (loser + softness);
}

template <class T>
Vec4<T> height_blend_4(Vec4<T> heights, Vec4<T> masks, T softness) {
  SHADER_FUNCTION(height_blend_4, heights, masks, softness);
  ABOUT("The weights of four layers.", published, "Advanced Terrain Texture Splatting");
  LET(score, heights + masks);
  LET(lead, max(score - max(max(score.x, score.y), max(score.z, score.w)) + softness, 0.0));
  return lead / (lead.x + lead.y + lead.z + lead.w);
}

template <class T>
T border_mask(T weight) {
  SHADER_FUNCTION(border_mask, weight);
  ABOUT("1 midway between two layers, and 0 inside either.", ours, "the product of their weights");
  return 4.0 * weight * (1.0 - weight);
}

template <class T>
T projection_mask(T n_dot_up, T cutoff, T softness) {
  SHADER_FUNCTION(projection_mask, n_dot_up, cutoff, softness);
  ABOUT("Cover, such as snow or moss, on whatever faces up. Renormalise normals that it blends.",
        reconstructed, "Cloward 2017");
  return saturate((n_dot_up - cutoff) / softness + 0.5);
}

template <class T>
T window_mask(T x, Vec3<T> window) {
  SHADER_FUNCTION(window_mask, x, window);
  ABOUT("1 from window.x to window.y, and 0 from window.z outside them.", ours, "two ramps");
  return saturate(min(x - window.x, window.y - x) / window.z + 1.0);
}

template <class T>
struct Layer {
  Vec3<T> albedo;
  T roughness, f0, metalness, porosity, occlusion;
  Vec3<T> normal;
  T height, wetness, mask;
  /// Windows on the cosine to `up`, and on the height so far.
  Vec3<T> facing, altitude;
  /// 1 keeps it on the previous layer, and -1 off it.
  T on_previous;
  /// The difference in height that outweighs half the mask, and the width of the transition.
  T relief_cm, softness;
  /// The share of the height below that it adds to its own, and of the material that it replaces.
  T drape, opacity;
  Vec3<T> border_tint;
  T border_wetness;
  SHADER_STRUCT(Layer, albedo, roughness, f0, metalness, porosity, occlusion, normal, height,
                wetness, mask, facing, altitude, on_previous, relief_cm, softness, drape, opacity,
                border_tint, border_wetness);
};

template <class T>
struct Stack {
  Vec3<T> albedo;
  T roughness, f0, metalness, porosity, occlusion;
  Vec3<T> normal;
  /// `coverage` is the weight of the latest layer.
  T height, wetness, coverage;
  SHADER_STRUCT(Stack, albedo, roughness, f0, metalness, porosity, occlusion, normal, height,
                wetness, coverage);
};

template <class T>
Stack<T> add_layer(Stack<T> below, Layer<T> layer, Vec3<T> up) {
  SHADER_FUNCTION(add_layer, below, layer, up);
  ABOUT(
      "Puts a layer on a stack; `up` is the world's, in tangent space. Wetness only accumulates: "
      "pass the final stack to the wet header's wet_surface.",
      reconstructed, "Brinck and Tang 2020");
  LET(mask, layer.mask * window_mask(dot(below.normal, up), layer.facing) *
                window_mask(below.height, layer.altitude) *
                (1.0 - saturate(layer.on_previous) + layer.on_previous * below.coverage));
  LET(top, layer.height + layer.drape * below.height);
  // A draped layer competes with its own relief, so it fills hollows first. With the lead clamped,
  // masks of 0 and 1 always decide.
  LET(lead, clamp((layer.height - below.height) / layer.relief_cm, -1.0, 1.0));
  LET(weight, height_blend(T(0.0), lead, T(0.0), (2.0 * mask - 1.0) * (1.0 + layer.softness),
                           layer.softness));
  LET(border, border_mask(weight));
  LET(share, weight * layer.opacity);
  LET(albedo, saturate(lerp(below.albedo, layer.albedo, share) *
                       (1.0 + border * (layer.border_tint - 1.0))));
  LET(normal, safe_normalize(lerp(below.normal, layer.normal, share)));
  return {albedo,
          lerp(below.roughness, layer.roughness, share),
          lerp(below.f0, layer.f0, share),
          lerp(below.metalness, layer.metalness, share),
          lerp(below.porosity, layer.porosity, share),
          lerp(below.occlusion, layer.occlusion, share),
          normal,
          lerp(below.height, top, share),
          saturate(below.wetness + weight * layer.wetness + border * layer.border_wetness),
          weight};
}

}  // namespace shadefit::effects
