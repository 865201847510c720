// Tangent frames from UVs.
#pragma once

#include <vector>

#include "shadefit/mesh/mesh.h"

namespace shadefit::mesh {

struct SplitMesh {
  /// The vertex that each one came from. The mesh's own come first, in their order.
  std::vector<std::int64_t> sources;
  std::vector<std::int64_t> faces;
};

/// Copies the vertices where mirrored UVs meet, whose tangents would cancel.
SplitMesh split_mirror_seams(const Mesh& mesh, std::span<const double> uvs);

/// (vertices, 4): the direction of rising u, and the sign that turns cross(normal, tangent) towards
/// rising v. Where the UVs (vertices, 2) give none, any tangent.
void tangents_from_uvs(const Mesh& mesh, std::span<const double> normals,
                       std::span<const double> uvs, std::span<double> out);

}  // namespace shadefit::mesh
