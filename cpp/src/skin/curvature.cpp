#include "shadefit/skin/curvature.h"

#include <algorithm>
#include <ranges>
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

/// The part of a tensor that a sphere lacks. It fades out where the surface turns so fast from one
/// vertex to the next that no quadric describes it, as at a crease or in a scanner's noise.
Vec3<double> trusted_saddle(const Vec3<double>& tensor, double area) {
  const Vec3<double> saddle{0.5 * (tensor.x - tensor.z), tensor.y, 0.0};
  return saddle / (1.0 + square(16.0 * area * dot(saddle, saddle)));
}

}  // namespace

void estimate_curvature(const Mesh& mesh, std::span<const double> given_normals,
                        const VertexTensors& out, int refinements) {
  checked("refinements", refinements, closed(0, 8));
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

  const std::size_t kept = refinements > 0 && given_normals.empty() ? 3 * count : 0;
  const auto last = std::make_unique_for_overwrite<double[]>(2 * kept);
  const std::span last_normals(last.get(), kept);
  const std::span last_saddles(last.get() + kept, kept);

  // Every share scans all the faces, so there is just one for each thread.
  const std::size_t share = std::max(kVertexGrain, count / parallel::thread_count() + 1);
  const auto add_faces = [&](auto kernel, std::span<double> sums, const auto& finish) {
    const std::size_t width = sums.size() / count;
    parallel::for_chunks(count, share, [&](std::size_t begin, std::size_t end) {
      std::ranges::fill(sums.subspan(width * begin, width * (end - begin)), 0.0);
      kernel({mesh.positions.data(), corners.get(), faces, static_cast<std::uint32_t>(begin),
              static_cast<std::uint32_t>(end - begin), out.normals.data(), out.tensors.data(),
              open_edges.data(), last_normals.data(), last_saddles.data()});
      std::ranges::for_each(std::views::iota(begin, end), finish);
    });
  };
  const auto finish_normal = [&](std::size_t vertex) {
    set_row(out.normals, vertex, unit_or(row_at(out.normals, vertex), {0.0, 0.0, 1.0}));
  };
  add_faces(SHADEFIT_DISPATCH(add_face_normals), out.normals, finish_normal);
  if (!given_normals.empty()) {
    prefer_normals(given_normals, out);
  }
  for (int left = kept > 0 ? refinements : 0; left >= 0; --left) {
    add_faces(SHADEFIT_DISPATCH(add_face_tensors), out.tensors, [&](std::size_t vertex) {
      const double area = out.tensors[4 * vertex + 3];
      const Vec3<double> tensor = row_at(out.tensors, vertex, 4) * (area > 0.0 ? 1.0 / area : 0.0);
      set_row(out.tensors, vertex, tensor, 4);
      if (left > 0) {
        set_row(last_normals, vertex, row_at(out.normals, vertex));
        set_row(last_saddles, vertex, trusted_saddle(tensor, area));
      }
    });
    if (left > 0) {
      add_faces(SHADEFIT_DISPATCH(add_refined_normals), out.normals, finish_normal);
    }
  }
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
