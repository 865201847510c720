// The blur walks along edges, so that surfaces which only touch, like closed lips, do not mix.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "shadefit/math/range.h"
#include "shadefit/parallel/parallel.h"
#include "shadefit/skin/tensor.h"
#include "skin/mesh_arrays.h"

namespace shadefit::skin {
namespace {

/// Each welded vertex's neighbours.
class Adjacency {
 public:
  Adjacency(const Mesh& mesh, std::span<const std::uint32_t> welded)
      : starts_(welded.size() + 1), neighbours_(2 * mesh.faces.size()) {
    const auto corners = welded_corners(mesh, welded);
    for (std::size_t corner = 0; corner < mesh.faces.size(); ++corner) {
      starts_[corners[corner] + 1] += 2;
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    ends_ = starts_;
    for (std::size_t corner = 0; corner < mesh.faces.size(); ++corner) {
      for (const std::size_t step : {1, 2}) {
        neighbours_[ends_[corners[corner]]++] = corners[corner - corner % 3 + (corner + step) % 3];
      }
    }
    parallel::for_chunks(welded.size(), kVertexGrain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t vertex = begin; vertex < end; ++vertex) {
        std::uint32_t* const first = neighbours_.data() + starts_[vertex];
        std::uint32_t* const last = neighbours_.data() + ends_[vertex];
        std::sort(first, last);
        ends_[vertex] = static_cast<std::uint32_t>(std::unique(first, last) - neighbours_.data());
      }
    });
  }

  [[nodiscard]] std::span<const std::uint32_t> of(std::size_t vertex) const {
    return std::span(neighbours_).subspan(starts_[vertex], ends_[vertex] - starts_[vertex]);
  }

 private:
  std::vector<std::uint32_t> starts_, ends_, neighbours_;
};

struct BlurSource {
  Frame<double> frame;
  Vec3<double> tensor;
  double area;
};

void refuse_endless_blur(const VertexTensors& in, double radius) {
  double area = 0.0;
  double count = 0.0;
  for (std::size_t vertex = 0; vertex < in.welded.size(); ++vertex) {
    area += in.welded[vertex] == vertex ? in.tensors[4 * vertex + 3] : 0.0;
    count += in.welded[vertex] == vertex ? 1.0 : 0.0;
  }
  const double neighbours = count * min(kPi * radius * radius / area, 1.0);
  if (count * neighbours > 2e10) {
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
  const double inverse_radius2 = 1.0 / max(radius * radius, 1e-300);
  refuse_endless_blur(in, radius);
  const Adjacency adjacency(mesh, in.welded);
  std::vector<BlurSource> sources(count);
  for (std::size_t vertex = 0; vertex < count; ++vertex) {
    sources[vertex] = {frame_about(row_at(in.normals, vertex)),
                       clamp_tensor(row_at(in.tensors, vertex, 4), kInfinity),
                       in.tensors[4 * vertex + 3]};
  }
  const auto blur_range = [&](std::size_t begin, std::size_t end) {
    std::vector<std::uint32_t> last_visitor(count, ~0U);
    std::vector<std::uint32_t> reached;
    for (auto centre = static_cast<std::uint32_t>(begin); centre < end; ++centre) {
      parallel::checkpoint();
      const Frame<double>& frame = sources[centre].frame;
      Vec3<double> sum{};
      double total = 0.0;
      reached.assign(1, centre);
      last_visitor[centre] = centre;
      for (std::size_t next = 0; next < reached.size(); ++next) {
        const std::uint32_t vertex = reached[next];
        const BlurSource& source = sources[vertex];
        const Vec3<double> offset = row_at(mesh.positions, vertex) - row_at(mesh.positions, centre);
        const double nearness = 1.0 - dot(offset, offset) * inverse_radius2;
        const double facing = dot(frame.n, source.frame.n);
        if (nearness <= 0.0 || facing <= 0.0) {
          continue;
        }
        const double weight = source.area * facing * nearness * nearness;
        sum = sum + weight * transported(source.tensor, source.frame, frame);
        total += weight;
        for (const std::uint32_t neighbour : adjacency.of(vertex)) {
          if (std::exchange(last_visitor[neighbour], centre) != centre) {
            reached.push_back(neighbour);
          }
        }
      }
      set_row(out, centre, sum * (total > 0.0 ? 1.0 / total : 0.0), 4);
    }
  };
  parallel::for_chunks(count, std::max<std::size_t>(1024, count / 64), blur_range);
  for (std::size_t vertex = 0; vertex < count; ++vertex) {
    set_row(out, vertex, row_at(out, in.welded[vertex], 4), 4);
    out[4 * vertex + 3] = sources[vertex].area;
  }
}

}  // namespace shadefit::skin
