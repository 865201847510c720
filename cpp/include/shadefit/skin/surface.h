// The truth on a mesh: the radial profile, integrated over the surface. Triangles are flat, their
// normals are interpolated, and nothing casts a shadow. Arrays are flat, and the caller's.
#pragma once

#include "shadefit/mesh/mesh.h"
#include "shadefit/products/products.h"
#include "shadefit/skin/profile.h"

namespace shadefit::skin {

struct SmoothMesh : mesh::Mesh {
  /// (vertices, 3)
  std::span<const double> normals;
};

/// The light that replaces max(n.l, 0) at points on the mesh, for distant lights. It has a column
/// for each light and channel, the channel fastest. Throws std::invalid_argument for a point that
/// no light reaches from the mesh.
Columns scattered_on_mesh(const Profile& profile, const SmoothMesh& mesh,
                          std::span<const double> points, std::span<const double> lights);

/// The mean normal under the widest channel, as x, y and z. It is not of unit length.
Columns mean_normals(const Profile& profile, const SmoothMesh& mesh,
                     std::span<const double> points);

/// The shader function scattered_light, which reads what pack_scattering stores. It is fitted on
/// one generated surface and measured on another.
Products scattered_light_products(const Profile& profile, const std::string& prefix);

}  // namespace shadefit::skin
