// Curvature tensors of triangle meshes (Rusinkiewicz 2004). Arrays are flat, and the caller's.
#pragma once

#include <cstdint>
#include <span>

namespace shadefit::skin {

inline constexpr std::size_t kMaxTriangles = 50'000'000;

struct Mesh {
  /// (vertices, 3)
  std::span<const double> positions;
  /// (triangles, 3), counter-clockwise from outside.
  std::span<const std::int64_t> faces;
};

/// A row for each vertex of the mesh.
struct VertexTensors {
  /// (vertices, 3)
  std::span<double> normals;
  /// (vertices, 4): the tensor in frame_about(normal), then the vertex's area.
  std::span<double> tensors;
  /// The first vertex at the same position.
  std::span<std::uint32_t> welded;
  /// Whether it lies on an open edge, where the estimate is one-sided.
  std::span<bool> boundary;
};

/// Welds, and fits a tensor at each vertex; an unused one gets 0. Given normals are averaged over
/// welded vertices, and otherwise they come from Max's weights. Throws std::invalid_argument for a
/// faulty mesh. The result does not depend on the number of threads.
void estimate_curvature(const Mesh& mesh, std::span<const double> given_normals,
                        const VertexTensors& out);

/// Clamps concave curvature to 0, then blurs along the surface. `out` is like `in.tensors`.
void clamp_and_blur(const Mesh& mesh, const VertexTensors& in, double sigma, std::span<double> out);

/// (vertices, 4): the direction of rising u, and the sign that turns cross(normal, tangent) towards
/// rising v. Where the UVs (vertices, 2) give none, any tangent.
void tangents_from_uvs(const Mesh& mesh, std::span<const double> normals,
                       std::span<const double> uvs, std::span<double> out);

}  // namespace shadefit::skin
