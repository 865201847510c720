#include "shadefit/skin/curvature.h"

#include <algorithm>
#include <vector>

#include "mesh/arrays.h"
#include "shadefit/math/range.h"
#include "shadefit/parallel/parallel.h"
#include "shadefit/skin/tensor.h"
#include "skin/face_kernels.h"

namespace shadefit::skin {
namespace {

using mesh::check_per_vertex;
using mesh::kVertexGrain;
using mesh::row_at;
using mesh::set_row;
using mesh::unit_or;

/// Given normals replace the estimates, except where they are zero or cancel.
void prefer_normals(std::span<const double> given, const VertexTensors& out) {
  std::vector<Vec3<double>> sums(out.welded.size());
  for (std::size_t vertex = 0; vertex < sums.size(); ++vertex) {
    sums[out.welded[vertex]] = sums[out.welded[vertex]] + unit_or(row_at(given, vertex), {});
  }
  for (std::size_t vertex = 0; vertex < sums.size(); ++vertex) {
    set_row(out.normals, vertex, unit_or(sums[vertex], row_at(out.normals, vertex)));
  }
}

}  // namespace

void estimate_curvature(const Mesh& mesh, std::span<const double> given_normals,
                        const VertexTensors& out) {
  const std::size_t count = mesh.positions.size() / 3;
  const std::size_t faces = mesh.faces.size() / 3;
  checked("the number of vertices", static_cast<double>(count), closed(1, 3 * kMaxTriangles));
  checked("the number of triangles", static_cast<double>(faces), closed(1, kMaxTriangles));
  if (!given_normals.empty()) {
    check_per_vertex(mesh, "normals", given_normals, 3);
  }
  weld(mesh, out.welded);
  const auto corners = welded_corners(mesh, out.welded);
  std::vector<std::uint32_t> open_edges(count);

  // Every share scans all the faces, so there is just one for each thread.
  const std::size_t share = std::max(kVertexGrain, count / parallel::thread_count() + 1);
  const auto pass_over = [&](std::size_t begin, std::size_t end) {
    return FacePass{mesh.positions.data(),
                    corners.get(),
                    faces,
                    static_cast<std::uint32_t>(begin),
                    static_cast<std::uint32_t>(end - begin),
                    out.normals.data(),
                    out.tensors.data(),
                    open_edges.data()};
  };
  parallel::for_chunks(count, share, [&](std::size_t begin, std::size_t end) {
    std::ranges::fill(out.normals.subspan(3 * begin, 3 * (end - begin)), 0.0);
    SHADEFIT_DISPATCH(add_face_normals)(pass_over(begin, end));
    for (std::size_t vertex = begin; vertex < end; ++vertex) {
      set_row(out.normals, vertex, unit_or(row_at(out.normals, vertex), {0.0, 0.0, 1.0}));
    }
  });
  if (!given_normals.empty()) {
    prefer_normals(given_normals, out);
  }
  parallel::for_chunks(count, share, [&](std::size_t begin, std::size_t end) {
    std::ranges::fill(out.tensors.subspan(4 * begin, 4 * (end - begin)), 0.0);
    SHADEFIT_DISPATCH(add_face_tensors)(pass_over(begin, end));
    for (std::size_t vertex = begin; vertex < end; ++vertex) {
      const double area = out.tensors[4 * vertex + 3];
      set_row(out.tensors, vertex, row_at(out.tensors, vertex, 4) * (area > 0.0 ? 1.0 / area : 0.0),
              4);
    }
  });
  for (std::size_t vertex = 0; vertex < count; ++vertex) {
    const std::size_t first = out.welded[vertex];
    out.boundary[vertex] = open_edges[first] != 0;
    if (first != vertex) {
      set_row(out.normals, vertex, row_at(out.normals, first));
      std::copy_n(&out.tensors[4 * first], 4, &out.tensors[4 * vertex]);
    }
  }
}

}  // namespace shadefit::skin
