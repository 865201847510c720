// The blur walks along edges, so that surfaces which only touch, like closed lips, do not mix.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "shadefit/math/range.h"
#include "shadefit/parallel/parallel.h"
#include "skin/blur_kernel.h"
#include "skin/mesh_arrays.h"

namespace shadefit::skin {
namespace {

/// Each welded vertex's neighbours.
struct Adjacency {
  Adjacency(const Mesh& mesh, std::span<const std::uint32_t> welded)
      : starts(welded.size() + 1), neighbours(2 * mesh.faces.size()) {
    const auto corners = welded_corners(mesh, welded);
    for (std::size_t corner = 0; corner < mesh.faces.size(); ++corner) {
      starts[corners[corner] + 1] += 2;
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    ends = starts;
    for (std::size_t corner = 0; corner < mesh.faces.size(); ++corner) {
      for (const std::size_t step : {1, 2}) {
        neighbours[ends[corners[corner]]++] = corners[corner - corner % 3 + (corner + step) % 3];
      }
    }
    parallel::for_chunks(welded.size(), kVertexGrain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t vertex = begin; vertex < end; ++vertex) {
        std::uint32_t* const first = neighbours.data() + starts[vertex];
        std::uint32_t* const last = neighbours.data() + ends[vertex];
        std::sort(first, last);
        ends[vertex] = static_cast<std::uint32_t>(std::unique(first, last) - neighbours.data());
      }
    });
  }

  [[nodiscard]] std::span<const std::uint32_t> of(std::size_t vertex) const {
    return std::span(neighbours).subspan(starts[vertex], ends[vertex] - starts[vertex]);
  }

  std::vector<std::uint32_t> starts, ends, neighbours;
};

/// The welded vertices in patches of kBlurGroup. A patch that runs out repeats its first.
std::vector<std::uint32_t> patches_of(const Adjacency& adjacency,
                                      std::span<const std::uint32_t> welded) {
  std::vector<std::uint32_t> centres;
  std::vector<bool> is_taken(welded.size());
  for (std::uint32_t seed = 0; seed < welded.size(); ++seed) {
    if (is_taken[seed] || welded[seed] != seed) {
      continue;
    }
    const std::size_t end = centres.size() + kBlurGroup;
    is_taken[centres.emplace_back(seed)] = true;
    for (std::size_t next = end - kBlurGroup; next < centres.size(); ++next) {
      for (const std::uint32_t neighbour : adjacency.of(centres[next])) {
        if (!is_taken[neighbour] && centres.size() < end) {
          is_taken[centres.emplace_back(neighbour)] = true;
        }
      }
    }
    centres.resize(end, seed);
  }
  return centres;
}

void refuse_endless_blur(const VertexTensors& in, double radius) {
  double area = 0.0;
  double count = 0.0;
  for (std::size_t vertex = 0; vertex < in.welded.size(); ++vertex) {
    area += in.welded[vertex] == vertex ? in.tensors[4 * vertex + 3] : 0.0;
    count += in.welded[vertex] == vertex ? 1.0 : 0.0;
  }
  const double neighbours = count * min(kPi * radius * radius / area, 1.0);
  if (count * neighbours > 5e10) {
    throw std::invalid_argument(fmt::format(
        "the blur would mix about {:.0f} vertices into each of {:.0f}, on a surface of {:.3g} mm2: "
        "check the mesh's unit, or blur less",
        neighbours, count, area));
  }
}

}  // namespace

void clamp_and_blur(const Mesh& mesh, const VertexTensors& in, double sigma,
                    std::span<double> out) {
  const std::size_t count = in.welded.size();
  const double radius = 2.5 * checked("sigma", sigma, at_least(0));
  const double inverse_radius2 = 1.0 / max(radius * radius, 1e-200);
  refuse_endless_blur(in, radius);
  const Adjacency adjacency(mesh, in.welded);
  std::vector<BlurSource> sources(count);
  for (std::size_t vertex = 0; vertex < count; ++vertex) {
    sources[vertex] = {row_at(mesh.positions, vertex), frame_about(row_at(in.normals, vertex)),
                       clamp_tensor(row_at(in.tensors, vertex, 4), kInfinity),
                       in.tensors[4 * vertex + 3]};
  }
  const std::vector<std::uint32_t> centres = patches_of(adjacency, in.welded);
  const std::size_t patches = centres.size() / kBlurGroup;
  parallel::for_chunks(
      patches, std::max<std::size_t>(64, patches / 64), [&](std::size_t begin, std::size_t end) {
        std::vector<BlurVisit> visits(count);
        const auto lists = std::make_unique_for_overwrite<std::uint32_t[]>(2 * count);
        const BlurWalker walker{sources.data(),
                                adjacency.starts.data(),
                                adjacency.ends.data(),
                                adjacency.neighbours.data(),
                                count,
                                inverse_radius2,
                                visits.data(),
                                lists.get(),
                                lists.get() + count};
        for (std::size_t first = begin * kBlurGroup; first < end * kBlurGroup;
             first += kBlurGroup) {
          parallel::checkpoint();
          Vec3<double> tensors[kBlurGroup];
          SHADEFIT_DISPATCH(blur_group)(walker, &centres[first], tensors);
          for (std::size_t lane = 0; lane < kBlurGroup; ++lane) {
            set_row(out, centres[first + lane], tensors[lane], 4);
          }
        }
      });
  for (std::size_t vertex = 0; vertex < count; ++vertex) {
    set_row(out, vertex, row_at(out, in.welded[vertex], 4), 4);
    out[4 * vertex + 3] = sources[vertex].area;
  }
}

}  // namespace shadefit::skin
