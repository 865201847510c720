// Curvature tensors, from the mesh to the shader. A tensor is (e, f, g): the matrix [e f; f g] in
// some tangent frame, in 1/mm.
#pragma once

#include "shadefit/math/frame.h"

namespace shadefit::skin {

/// A tensor in another frame, whose plane is first turned the shortest way onto the tensor's.
template <class T>
Vec3<T> transported(const Vec3<T>& tensor, const Frame<T>& from, const Frame<T>& to) {
  const T scale = T(1.0) / max(T(1.0) + dot(from.n, to.n), 1e-12);
  const Vec2<T> lean{dot(to.n, from.u) * scale, dot(to.n, from.v) * scale};
  const auto turned = [&](const Vec3<T>& axis) {
    return Vec2<T>{dot(axis, from.u), dot(axis, from.v)} - lean * dot(axis, from.n);
  };
  const auto applied = [&](const Vec2<T>& d) {
    return Vec2<T>{tensor.x * d.x + tensor.y * d.y, tensor.y * d.x + tensor.z * d.y};
  };
  const Vec2<T> u = turned(to.u);
  const Vec2<T> v = turned(to.v);
  return {dot(u, applied(u)), dot(v, applied(u)), dot(v, applied(v))};
}

template <class T>
struct Principal {
  T k1, k2, mean;
  SHADER_STRUCT(Principal, k1, k2, mean);
};

template <class T>
Principal<T> principal_curvatures(Vec3<T> tensor) {
  SHADER_FUNCTION(principal_curvatures, tensor);
  ABOUT("The largest, smallest and mean curvature of a tensor.", published, "its eigenvalues");
  LET(mean, 0.5 * (tensor.x + tensor.z));
  LET(spread, length(Vec2<T>{tensor.x - mean, tensor.y}));
  return {mean + spread, mean - spread, mean};
}

template <class T>
Vec3<T> clamp_tensor(Vec3<T> tensor, T max_curvature) {
  SHADER_FUNCTION(clamp_tensor, tensor, max_curvature);
  ABOUT("The tensor with both principal curvatures clamped to [0, max_curvature].", reconstructed,
        "Patry 2020, slide 95");
  LET(given, principal_curvatures(tensor));
  LET(k1, min(max(given.k1, 0.0), max_curvature));
  LET(k2, min(max(given.k2, 0.0), max_curvature));
  LET(kept, (k1 - k2) / max(given.k1 - given.k2, 1e-30));
  LET(mean, 0.5 * (k1 + k2));
  LET(lean, kept * (tensor.x - given.mean));
  return {mean + lean, kept * tensor.y, mean - lean};
}

template <class T>
Vec3<T> principal_direction(Vec3<T> tensor, Vec3<T> n) {
  SHADER_FUNCTION(principal_direction, tensor, n);
  ABOUT("The direction of k1, for a tensor in the frame of n.", published, "an eigenvector");
  const Frame<T> frame = frame_about(n);
  LET(angle, 0.5 * atan2(2.0 * tensor.y, tensor.x - tensor.z + 1e-30));
  return cos(angle) * frame.u + sin(angle) * frame.v;
}

template <class T>
Vec3<T> shape_operator(Vec3<T> tensor, Vec3<T> n, Vec3<T> step) {
  SHADER_FUNCTION(shape_operator, tensor, n, step);
  ABOUT("How the normal changes along a step, for a tensor in the frame of n.", published,
        "the Weingarten map");
  const Frame<T> frame = frame_about(n);
  LET(along, Vec2<T>{dot(step, frame.u), dot(step, frame.v)});
  return (tensor.x * along.x + tensor.y * along.y) * frame.u +
         (tensor.y * along.x + tensor.z * along.y) * frame.v;
}

template <class T>
Vec3<T> in_tangent_frame(Vec3<T> tensor, Vec3<T> n, Vec3<T> normal, Vec4<T> tangent) {
  SHADER_FUNCTION(in_tangent_frame, tensor, n, normal, tangent);
  ABOUT(
      "A tensor in the frame of n, moved to a vertex's own. The bitangent is tangent.w * "
      "cross(normal, tangent.xyz).",
      published, "Rusinkiewicz 2004");
  LET(z, safe_normalize(normal));
  LET(given, Vec3<T>{tangent.x, tangent.y, tangent.z});
  LET(x, safe_normalize(given - dot(given, z) * z));
  return transported(tensor, frame_about(n), {x, sign_of(tangent.w) * cross(z, x), z});
}

template <class T>
Vec4<T> pack_tensor(Vec3<T> tensor, T max_curvature) {
  SHADER_FUNCTION(pack_tensor, tensor, max_curvature);
  ABOUT("The four bytes of a vertex, as numbers from 0 to 255: e, f, g and the mean curvature.",
        reconstructed, "Patry 2020, slide 95");
  LET(unit, clamp_tensor(tensor, max_curvature) / max_curvature);
  return floor(
      Vec4<T>{255.0 * unit.x, 128.0 + 254.0 * unit.y, 255.0 * unit.z, 127.5 * (unit.x + unit.z)} +
      0.5);
}

/// The largest sideways shift of the mean normal, and the largest spread, that a byte holds.
inline constexpr double kMaxShift = 0.75;
inline constexpr double kMaxSpread = 1.5;

template <class T>
Vec3<T> pack_scattering(Vec3<T> mean_normal, Vec3<T> normal, Vec4<T> tangent) {
  SHADER_FUNCTION(pack_scattering, mean_normal, normal, tangent);
  ABOUT(
      "Three bytes of a vertex, as numbers from 0 to 255: the mean normal's part along the "
      "tangent and the bitangent, and the RMS distance of the normals around from its own.",
      ours, "the first moment of the normals under the profile");
  LET(z, safe_normalize(normal));
  LET(given, Vec3<T>{tangent.x, tangent.y, tangent.z});
  LET(x, safe_normalize(given - dot(given, z) * z));
  LET(shift, Vec2<T>{dot(mean_normal, x), sign_of(tangent.w) * dot(mean_normal, cross(z, x))});
  LET(codes, 128.0 + 127.0 * min(max(shift * (1.0 / kMaxShift), -1.0), 1.0));
  LET(spread, saturate(safe_sqrt(2.0 - 2.0 * dot(mean_normal, z)) * (1.0 / kMaxSpread)));
  return floor(Vec3<T>{codes.x, codes.y, 255.0 * spread} + 0.5);
}

template <class T>
struct VertexCurvature {
  Vec3<T> tensor;
  T mean;
  SHADER_STRUCT(VertexCurvature, tensor, mean);
};

template <class T>
VertexCurvature<T> unpack_curvature(Vec4<T> unorm, T max_curvature) {
  SHADER_FUNCTION(unpack_curvature, unorm, max_curvature);
  ABOUT(
      "The tensor (e, f, g) in the vertex's tangent frame and the mean curvature, from its four "
      "bytes read as unorm. It is linear, so it may come before or after interpolation.",
      reconstructed, "Patry 2020, slide 95");
  LET(f, unorm.y * (255.0 / 254.0) - 128.0 / 254.0);
  return {Vec3<T>{unorm.x, f, unorm.z} * max_curvature, unorm.w * max_curvature};
}

template <class T>
T directional_curvature(Vec3<T> tensor, T l_dot_t, T l_dot_b) {
  SHADER_FUNCTION(directional_curvature, tensor, l_dot_t, l_dot_b);
  ABOUT(
      "Curvature towards the light, from its cosines to the tangent and bitangent. They are "
      "deliberately not normalised, so that light along the normal needs no guard.",
      published, "Patry 2020, slides 94 and 106");
  return l_dot_t * (tensor.x * l_dot_t + 2.0 * tensor.y * l_dot_b) + tensor.z * l_dot_b * l_dot_b;
}

template <class T>
T slope_curvature(Vec3<T> tensor, T l_dot_t, T l_dot_b) {
  SHADER_FUNCTION(slope_curvature, tensor, l_dot_t, l_dot_b);
  ABOUT(
      "How fast n.l changes across the surface. Near the terminator it is a better curvature for "
      "the LUT than directional_curvature.",
      ours, "the length of the tensor times the light's direction");
  return length(Vec2<T>{tensor.x, tensor.y} * l_dot_t + Vec2<T>{tensor.y, tensor.z} * l_dot_b);
}

}  // namespace shadefit::skin
