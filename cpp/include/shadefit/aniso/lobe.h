// An anisotropic GGX lobe: a unit normal, and a symmetric 2x2 matrix A in the normal's own frame.
// A has the eigenvalues alpha_t^2 and alpha_b^2. Such a matrix is a Vec3 of (xx, xy, yy).
#pragma once

#include "shadefit/expr/trace.h"

namespace shadefit::aniso {

inline constexpr double kMinAlpha = 0.001;

template <class T>
struct Lobe {
  Vec3<T> normal;
  Vec3<T> matrix;
};

template <class T>
struct Frame {
  Vec3<T> tangent;
  Vec3<T> bitangent;
  SHADER_STRUCT(Frame, tangent, bitangent);
};

/// alpha_t >= alpha_b, and `direction` is the unit axis of alpha_t.
template <class T>
struct Axes {
  T alpha_t_sq;
  T alpha_b_sq;
  Vec2<T> direction;
  SHADER_STRUCT(Axes, alpha_t_sq, alpha_b_sq, direction);
};

/// All in tangent space.
template <class T>
struct Surface {
  Vec3<T> normal;
  Vec3<T> tangent;
  Vec3<T> bitangent;
  T alpha_t_sq;
  T alpha_b_sq;
  T alpha_product;
  SHADER_STRUCT(Surface, normal, tangent, bitangent, alpha_t_sq, alpha_b_sq, alpha_product);
};

template <class T>
T trace_of(const Vec3<T>& matrix) {
  return matrix.x + matrix.z;
}

template <class T>
T determinant(const Vec3<T>& matrix) {
  return matrix.x * matrix.z - matrix.y * matrix.y;
}

template <class T>
T trace_of_product(const Vec3<T>& a, const Vec3<T>& b) {
  return a.x * b.x + 2.0 * a.y * b.y + a.z * b.z;
}

/// The same axes, with the eigenvalues swapped.
template <class T>
Vec3<T> adjugate(const Vec3<T>& matrix) {
  return {matrix.z, -matrix.y, matrix.x};
}

template <class T>
Vec3<T> matrix_squared(const Vec3<T>& m) {
  return {m.x * m.x + m.y * m.y, m.y * (m.x + m.z), m.z * m.z + m.y * m.y};
}

/// The matrix with the eigenvalue `along` on the unit `direction`, and `across` at right angles.
template <class T>
Vec3<T> matrix_on_axis(const T& along, const T& across, const Vec2<T>& direction) {
  const T xx = square(direction.x);
  const T yy = square(direction.y);
  return {along * xx + across * yy, (along - across) * direction.x * direction.y,
          along * yy + across * xx};
}

template <class T>
Vec3<T> matrix_of(T alpha_t, T alpha_b, T angle) {
  SHADER_FUNCTION(matrix_of, alpha_t, alpha_b, angle);
  ABOUT("The matrix (xx, xy, yy) of a lobe whose alpha_t axis is `angle` counter-clockwise from x.",
        published, "Patry 2020");
  LET(direction, Vec2<T>{cos(angle), sin(angle)});
  return matrix_on_axis(square(alpha_t), square(alpha_b), direction);
}

template <class T>
Frame<T> frame_of(Vec3<T> n) {
  SHADER_FUNCTION(frame_of, n);
  ABOUT("Where x and y go in the shortest rotation from z to n. A texel's matrix is in this frame.",
        published, "Patry 2020");
  LET(k, 1.0 / max(1.0 + n.z, 1e-4));
  LET(skew, -k * n.x * n.y);
  return {{1.0 - k * n.x * n.x, skew, -n.x}, {skew, 1.0 - k * n.y * n.y, -n.y}};
}

template <class T>
Axes<T> principal_axes(Vec3<T> matrix) {
  SHADER_FUNCTION(principal_axes, matrix);
  ABOUT(
      "The eigenvalues of (xx, xy, yy), clamped to [0.001^2, 1], and the larger one's axis. An "
      "isotropic matrix gets the x axis.",
      reconstructed, "Patry 2020, slide 29");
  LET(mean, 0.5 * (matrix.x + matrix.z));
  LET(stretch, 0.5 * (matrix.x - matrix.z));
  LET(radius, sqrt(stretch * stretch + matrix.y * matrix.y));
  // Of the eigenvector's two forms, take the one that adds like signs.
  LET(lead, max(radius + abs(stretch), 1e-12));
  LET(axis, select(stretch < T(0.0), Vec2<T>{matrix.y, lead}, Vec2<T>{lead, matrix.y}));
  return {clamp(mean + radius, square(kMinAlpha), 1.0),
          clamp(mean - radius, square(kMinAlpha), 1.0), normalize(axis)};
}

template <class T>
Vec3<T> encode_matrix(Vec3<T> matrix) {
  SHADER_FUNCTION(encode_matrix, matrix);
  ABOUT("(xx, xy, yy) as a texel in [0, 1]: two widths, with their correlation in green.",
        published, "Patry 2020, slide 27");
  LET(width, sqrt(max(Vec2<T>{matrix.x, matrix.z}, square(kMinAlpha))));
  return saturate(Vec3<T>{width.x, 0.5 + 0.5 * matrix.y / (width.x * width.y), width.y});
}

template <class T>
Vec3<T> decode_matrix(Vec3<T> texel) {
  SHADER_FUNCTION(decode_matrix, texel);
  ABOUT("(xx, xy, yy) from a texel of the matrix map.", published, "Patry 2020, slide 29");
  return {texel.x * texel.x, (2.0 * texel.y - 1.0) * texel.x * texel.z, texel.z * texel.z};
}

template <class T>
Vec3<T> decode_normal(Vec2<T> texel) {
  SHADER_FUNCTION(decode_normal, texel);
  ABOUT("A unit normal from the red and green of a normal map.", published, "the usual BC5 layout");
  LET(xy, 2.0 * texel - 1.0);
  return normalize(Vec3<T>{xy.x, xy.y, safe_sqrt(1.0 - dot(xy, xy))});
}

template <class T>
Surface<T> surface_of(const Vec2<T>& normal_texel, const Axes<T>& axes) {
  LET(normal, decode_normal(normal_texel));
  LET(frame, frame_of(normal));
  LET(tangent, axes.direction.x * frame.tangent + axes.direction.y * frame.bitangent);
  return {normal,          tangent,         cross(normal, tangent),
          axes.alpha_t_sq, axes.alpha_b_sq, sqrt(axes.alpha_t_sq * axes.alpha_b_sq)};
}

template <class T>
Surface<T> decode(Vec2<T> normal_texel, Vec3<T> matrix_texel) {
  SHADER_FUNCTION(decode, normal_texel, matrix_texel);
  ABOUT(
      "The lobe in tangent space, from filtered samples of the normal and matrix maps. It is "
      "finite "
      "and orthonormal for any blend of texels.",
      reconstructed, "Patry 2020, slide 29");
  LET(axes, principal_axes(decode_matrix(matrix_texel)));
  return surface_of(normal_texel, axes);
}

/// The green of a round lobe in the compact map. Eight bits hold it exactly, unlike one half.
inline constexpr double kCompactZero = 128.0 / 255.0;

template <class T>
Vec3<T> encode_compact(Vec3<T> matrix) {
  SHADER_FUNCTION(encode_compact, matrix);
  ABOUT(
      "(xx, xy, yy) as a texel of the compact map, which holds the matrix's fourth root. That has "
      "the perceptual roughnesses as eigenvalues, so eight bits serve polished and thin lobes too.",
      ours, "the roughness matrix");
  LET(axes, principal_axes(matrix));
  LET(roughness, sqrt(sqrt(Vec2<T>{axes.alpha_t_sq, axes.alpha_b_sq})));
  LET(root, matrix_on_axis(roughness.x, roughness.y, axes.direction));
  return saturate(Vec3<T>{root.x, root.y + kCompactZero, root.z});
}

template <class T>
Axes<T> compact_axes(Vec3<T> texel) {
  SHADER_FUNCTION(compact_axes, texel);
  ABOUT("What principal_axes gives for the lobe in a texel of the compact map.", ours,
        "the roughness matrix");
  LET(root, principal_axes(Vec3<T>{texel.x, texel.y - kCompactZero, texel.z}));
  LET(alpha, max(square(Vec2<T>{root.alpha_t_sq, root.alpha_b_sq}), kMinAlpha));
  return {square(alpha.x), square(alpha.y), root.direction};
}

template <class T>
Surface<T> decode_compact(Vec2<T> normal_texel, Vec3<T> compact_texel) {
  SHADER_FUNCTION(decode_compact, normal_texel, compact_texel);
  ABOUT("As decode, from filtered samples of the normal and compact maps.", ours,
        "the roughness matrix");
  LET(axes, compact_axes(compact_texel));
  return surface_of(normal_texel, axes);
}

}  // namespace shadefit::aniso
