// A lobe in the parameters of stock shaders.
#pragma once

#include "shadefit/aniso/lobe.h"

namespace shadefit::aniso {

/// `roughness` is perceptual, and `direction` is the rougher axis.
template <class T>
struct Parameters {
  T roughness;
  T anisotropy;
  Vec2<T> direction;
  SHADER_STRUCT(Parameters, roughness, anisotropy, direction);
};

template <class T>
T gltf_alpha_t(const T& alpha_b, const T& strength) {
  return lerp(alpha_b, T(1.0), square(strength));
}

template <class T>
Parameters<T> gltf_parameters(Vec3<T> matrix) {
  SHADER_FUNCTION(gltf_parameters, matrix);
  ABOUT("Roughness and strength for KHR_materials_anisotropy.", published,
        "the glTF extension's mapping, inverted");
  LET(axes, principal_axes(matrix));
  LET(alpha_b, sqrt(axes.alpha_b_sq));
  LET(strength, sqrt(saturate((sqrt(axes.alpha_t_sq) - alpha_b) / max(1.0 - alpha_b, 1e-4))));
  return {sqrt(alpha_b), strength, axes.direction};
}

template <class T>
Parameters<T> kulla_parameters(Vec3<T> matrix) {
  SHADER_FUNCTION(kulla_parameters, matrix);
  ABOUT(
      "Roughness r and anisotropy a for alpha = r^2 (1 +- a), as in Unity HDRP, Filament and "
      "Unreal.",
      published, "the mapping of Kulla and Conty 2017, inverted");
  LET(axes, principal_axes(matrix));
  LET(alpha, sqrt(Vec2<T>{axes.alpha_t_sq, axes.alpha_b_sq}));
  return {sqrt(0.5 * (alpha.x + alpha.y)), (alpha.x - alpha.y) / (alpha.x + alpha.y),
          axes.direction};
}

template <class T>
T isotropic_roughness(Vec3<T> matrix) {
  SHADER_FUNCTION(isotropic_roughness, matrix);
  ABOUT("The perceptual roughness of the round lobe that has the same peak.", ours,
        "alpha = sqrt(alpha_t alpha_b)");
  LET(axes, principal_axes(matrix));
  return sqrt(sqrt(sqrt(axes.alpha_t_sq * axes.alpha_b_sq)));
}

}  // namespace shadefit::aniso
