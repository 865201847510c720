// The blur walks along edges, so that surfaces which only touch, like closed lips, do not mix.
#include <algorithm>
#include <format>
#include <numeric>
#include <optional>
#include <stdexcept>
#include <vector>

#include "mesh/arrays.h"
#include "shadefit/math/range.h"
#include "shadefit/parallel/parallel.h"
#include "shadefit/skin/curvature.h"
#include "skin/blur_kernel.h"

namespace shadefit::skin {
namespace {

using mesh::kVertexGrain;
using mesh::row_at;
using mesh::set_row;

/// In blur radii, how far a cluster of vertices reaches from its first.
constexpr double kClusterReach = 0.1;
constexpr double kClusterCosine = 0.99;
/// Up to this many pairs of vertices within range, the blur has no clusters.
constexpr double kExactPairs = 5e7;
constexpr std::uint32_t kNoCluster = ~0U;

/// The neighbours of `count` nodes, which are welded vertices or clusters of them.
struct Adjacency {
  Adjacency(const Mesh& mesh, std::span<const std::uint32_t> node_of, std::size_t count)
      : starts(count + 1), neighbours(2 * mesh.faces.size()) {
    const auto corners = welded_corners(mesh, node_of);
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
    parallel::for_chunks(count, kVertexGrain, [&](std::size_t begin, std::size_t end) {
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

/// One source with the weight and the mean tensor of several.
BlurSource merged_source(std::span<const BlurSource> vertices,
                         std::span<const std::uint32_t> members) {
  Vec3<double> facing{};
  for (const std::uint32_t member : members) {
    facing = facing + vertices[member].area * vertices[member].frame.n;
  }
  const double area = length(facing);
  if (members.size() == 1 || !(area > 0.0)) {
    return vertices[members[0]];
  }
  BlurSource all{{}, frame_about(facing / area), {}, area};
  for (const std::uint32_t member : members) {
    const BlurSource& one = vertices[member];
    const double share = one.area * dot(one.frame.n, all.frame.n) / area;
    all.position = all.position + share * one.position;
    all.tensor = all.tensor + share * transported(one.tensor, one.frame, all.frame);
  }
  return all;
}

/// Joined vertices that are far closer than the radius count as one source. Otherwise the time
/// would grow with the square of the mesh's density.
struct Clusters {
  Clusters(std::span<const BlurSource> vertices, const Adjacency& adjacency,
           std::span<const std::uint32_t> welded, double reach)
      : of(welded.size(), kNoCluster) {
    std::vector<std::uint32_t> members;
    for (std::uint32_t seed = 0; seed < welded.size(); ++seed) {
      if (welded[seed] != seed || of[seed] != kNoCluster) {
        of[seed] = of[welded[seed]];
        continue;
      }
      const auto is_near = [&first = vertices[seed], reach](const BlurSource& other) {
        const Vec3<double> offset = other.position - first.position;
        return dot(offset, offset) < square(reach) &&
               dot(other.frame.n, first.frame.n) > kClusterCosine;
      };
      members.assign(1, seed);
      of[seed] = static_cast<std::uint32_t>(sources.size());
      for (std::size_t next = 0; next < members.size(); ++next) {
        for (const std::uint32_t neighbour : adjacency.of(members[next])) {
          if (of[neighbour] == kNoCluster && is_near(vertices[neighbour])) {
            of[members.emplace_back(neighbour)] = of[seed];
          }
        }
      }
      sources.push_back(merged_source(vertices, members));
    }
  }

  /// Each vertex's.
  std::vector<std::uint32_t> of;
  std::vector<BlurSource> sources;
};

double area_of(const VertexTensors& in) {
  double area = 0.0;
  for (std::size_t vertex = 0; vertex < in.welded.size(); ++vertex) {
    area += in.welded[vertex] == vertex ? in.tensors[4 * vertex + 3] : 0.0;
  }
  return area;
}

void refuse_endless_blur(double vertices, double neighbours, double area) {
  if (vertices * neighbours > 5e10) {
    throw std::invalid_argument(std::format(
        "the blur would mix about {:.0f} vertices into each of {:.0f}, on a surface of {:.3g} mm2: "
        "check the mesh's unit, or blur less",
        neighbours, vertices, area));
  }
}

}  // namespace

void clamp_and_blur(const Mesh& mesh, const VertexTensors& in, double sigma,
                    std::span<double> out) {
  const std::size_t count = in.welded.size();
  const double radius = 2.5 * checked("sigma", sigma, at_least(0));
  const double inverse_radius2 = 1.0 / max(radius * radius, 1e-200);
  std::vector<BlurSource> vertices(count);
  parallel::for_chunks(count, kVertexGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t vertex = begin; vertex < end; ++vertex) {
      vertices[vertex] = {row_at(mesh.positions, vertex), frame_about(row_at(in.normals, vertex)),
                          clamp_tensor(row_at(in.tensors, vertex, 4), kInfinity),
                          in.tensors[4 * vertex + 3]};
    }
  });
  auto adjacency = std::make_optional<Adjacency>(mesh, in.welded, count);
  const std::vector<std::uint32_t> centres = patches_of(*adjacency, in.welded);
  const double area = area_of(in);
  const double share_in_range = min(kPi * radius * radius / area, 1.0);
  const bool is_dense = square(static_cast<double>(count)) * share_in_range > kExactPairs;
  const Clusters clusters(vertices, *adjacency, in.welded, is_dense ? kClusterReach * radius : 0.0);
  const std::size_t nodes = clusters.sources.size();
  refuse_endless_blur(static_cast<double>(count), static_cast<double>(nodes) * share_in_range,
                      area);
  adjacency.emplace(mesh, clusters.of, nodes);
  const std::size_t patches = centres.size() / kBlurGroup;
  parallel::for_chunks(
      patches, std::max<std::size_t>(64, patches / 64), [&](std::size_t begin, std::size_t end) {
        std::vector<BlurVisit> visits(nodes);
        const auto lists = std::make_unique_for_overwrite<std::uint32_t[]>(2 * nodes);
        const BlurWalker walker{vertices.data(),
                                clusters.of.data(),
                                clusters.sources.data(),
                                adjacency->starts.data(),
                                adjacency->ends.data(),
                                adjacency->neighbours.data(),
                                nodes,
                                inverse_radius2,
                                visits.data(),
                                lists.get(),
                                lists.get() + nodes};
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
    out[4 * vertex + 3] = vertices[vertex].area;
  }
}

}  // namespace shadefit::skin
