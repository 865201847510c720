#include "shadefit/mesh/frames.h"

#include <numeric>

#include "mesh/arrays.h"
#include "shadefit/math/frame.h"

namespace shadefit::mesh {

SplitMesh split_mirror_seams(const Mesh& mesh, std::span<const double> uvs) {
  const std::size_t count = mesh.positions.size() / 3;
  SplitMesh split{std::vector<std::int64_t>(count), {std::from_range, mesh.faces}};
  std::ranges::iota(split.sources, 0);
  if (uvs.empty()) {
    return split;
  }
  check_per_vertex(mesh, "uvs", uvs, 2);
  const auto turn_of = [&](std::size_t first) {
    const auto step = [&](int to, int axis) {
      return uvs[2 * vertex_at(mesh, first + to) + axis] - uvs[2 * vertex_at(mesh, first) + axis];
    };
    return step(1, 0) * step(2, 1) - step(2, 0) * step(1, 1);
  };
  // Whether a vertex is on a mirrored face, and whether it is on a plain one.
  std::vector<std::array<bool, 2>> uses(count);
  std::vector<std::size_t> mirrored;
  for (std::size_t first = 0; first < mesh.faces.size(); first += 3) {
    const double turn = turn_of(first);
    for (std::size_t corner = first; corner < first + 3 && turn != 0; ++corner) {
      uses[mesh.faces[corner]][turn < 0 ? 0 : 1] = true;
      if (turn < 0) {
        mirrored.push_back(corner);
      }
    }
  }
  std::vector<std::int64_t> copies = split.sources;
  for (std::size_t vertex = 0; vertex < count; ++vertex) {
    if (uses[vertex][0] && uses[vertex][1]) {
      copies[vertex] = std::ssize(split.sources);
      split.sources.push_back(static_cast<std::int64_t>(vertex));
    }
  }
  for (const std::size_t corner : mirrored) {
    split.faces[corner] = copies[mesh.faces[corner]];
  }
  return split;
}

void tangents_from_uvs(const Mesh& mesh, std::span<const double> normals,
                       std::span<const double> uvs, std::span<double> out) {
  check_per_vertex(mesh, "normals", normals, 3);
  check_per_vertex(mesh, "uvs", uvs, 2);
  std::vector<Vec3<double>> along_u(normals.size() / 3);
  std::vector<Vec3<double>> along_v(along_u.size());
  for (std::size_t first = 0; first < mesh.faces.size(); first += 3) {
    const std::array face{vertex_at(mesh, first), vertex_at(mesh, first + 1),
                          vertex_at(mesh, first + 2)};
    const auto edge = [&](int to) {
      return row_at(mesh.positions, face[to]) - row_at(mesh.positions, face[0]);
    };
    const auto step = [&](int to, int axis) {
      return uvs[2 * face[to] + axis] - uvs[2 * face[0] + axis];
    };
    const double weight = sign_of(step(1, 0) * step(2, 1) - step(2, 0) * step(1, 1)) *
                          length(cross(edge(1), edge(2)));
    const Vec3<double> u = weight * unit_or(edge(1) * step(2, 1) - edge(2) * step(1, 1), {});
    const Vec3<double> v = weight * unit_or(edge(2) * step(1, 0) - edge(1) * step(2, 0), {});
    for (const std::size_t vertex : face) {
      along_u[vertex] = along_u[vertex] + u;
      along_v[vertex] = along_v[vertex] + v;
    }
  }
  for (std::size_t vertex = 0; vertex < along_u.size(); ++vertex) {
    const Vec3<double> n = unit_or(row_at(normals, vertex), {0.0, 0.0, 1.0});
    const Vec3<double> u = unit_or(along_u[vertex], {});
    const Vec3<double> across = u - dot(u, n) * n;
    const Vec3<double> tangent = length(across) > 1e-6 ? normalize(across) : frame_about(n).u;
    set_row(out, vertex, tangent, 4);
    out[4 * vertex + 3] = sign_of(dot(cross(n, tangent), along_v[vertex]));
  }
}

}  // namespace shadefit::mesh
