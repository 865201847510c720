#include <algorithm>

#include "mesh/arrays.h"
#include "shadefit/skin/curvature.h"

namespace shadefit::skin {
namespace {

/// The rows of a table that `sources` names. An empty table gives zeros.
std::vector<double> rows_from(std::span<const double> table, std::size_t width,
                              std::span<const std::int64_t> sources) {
  std::vector<double> rows(width * sources.size());
  for (std::size_t i = 0; i < sources.size() && !table.empty(); ++i) {
    std::copy_n(&table[width * sources[i]], width, &rows[width * i]);
  }
  return rows;
}

std::vector<double> estimated_normals(const Mesh& mesh) {
  const std::size_t count = mesh.positions.size() / 3;
  std::vector<double> normals(3 * count);
  std::vector<double> tensors(4 * count);
  std::vector<std::uint32_t> welded(count);
  const auto boundary = std::make_unique<bool[]>(count);
  estimate_curvature(mesh, {}, {normals, tensors, welded, {boundary.get(), count}}, 0);
  return normals;
}

}  // namespace

FramedMesh complete_frames(const Mesh& mesh, std::span<const double> normals,
                           std::span<const double> uvs, bool has_tangents) {
  if (!normals.empty() && normals.size() != mesh.positions.size()) {
    mesh::check_per_vertex(mesh, "normals", normals, 3);
  }
  FramedMesh framed{mesh::split_mirror_seams(mesh, uvs.first(has_tangents ? 0 : uvs.size()))};
  const std::vector<double> positions = rows_from(mesh.positions, 3, framed.sources);
  const Mesh split{positions, framed.faces};
  framed.normals = rows_from(normals, 3, framed.sources);
  std::vector<double> estimates;
  for (std::size_t vertex = 0; vertex < framed.sources.size(); ++vertex) {
    const Vec3<double> normal = mesh::row_at(framed.normals, vertex);
    const double size = length(normal);
    if (!std::isnormal(size)) {
      if (estimates.empty()) {
        estimates = estimated_normals(split);
      }
      mesh::set_row(framed.normals, vertex, mesh::row_at(estimates, vertex));
    } else if (abs(size - 1) >= 5e-4) {
      // Scanners write normals of any length, which glTF forbids.
      mesh::set_row(framed.normals, vertex, normal / size);
    }
  }
  if (!has_tangents) {
    framed.tangents.resize(4 * framed.sources.size());
    mesh::tangents_from_uvs(split, framed.normals, rows_from(uvs, 2, framed.sources),
                            framed.tangents);
  }
  return framed;
}

}  // namespace shadefit::skin
