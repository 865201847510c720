// Curvature tensors of triangle meshes (Rusinkiewicz 2004). Arrays are flat, and the caller's.
#pragma once

#include <cstdint>
#include <span>

#include "shadefit/mesh/frames.h"

namespace shadefit::skin {

using mesh::kMaxTriangles;
using mesh::Mesh;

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

/// Without these, the error on an irregular mesh stays near 3% however fine the mesh is.
inline constexpr int kRefinements = 2;

/// Welds, and fits a tensor at each vertex; an unused one gets 0. Given normals are averaged over
/// welded vertices. Otherwise they come from Max's weights, and each refinement corrects them by
/// the tensors and fits those again. Throws std::invalid_argument for a
/// faulty mesh. The result does not depend on the number of threads.
void estimate_curvature(const Mesh& mesh, std::span<const double> given_normals,
                        const VertexTensors& out, int refinements = kRefinements);

/// Clamps concave curvature to 0, then blurs along the surface. `out` is like `in.tensors`.
void clamp_and_blur(const Mesh& mesh, const VertexTensors& in, double sigma, std::span<double> out);

/// A mesh's vertices with whole tangent frames, without which a packed tensor means nothing.
struct FramedMesh : mesh::SplitMesh {
  /// (vertices, 3) and (vertices, 4).
  std::vector<double> normals = {};
  std::vector<double> tangents = {};
};

/// Splits mirrored seams and makes tangents, unless the mesh `has_tangents`. Normals that are zero
/// or not finite are made too, and the others get unit length. `normals` and `uvs` may be empty.
FramedMesh complete_frames(const Mesh& mesh, std::span<const double> normals,
                           std::span<const double> uvs, bool has_tangents = false);

}  // namespace shadefit::skin
