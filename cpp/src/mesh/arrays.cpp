#include "mesh/arrays.h"

#include <algorithm>
#include <array>
#include <bit>
#include <format>
#include <stdexcept>
#include <vector>

#include "shadefit/math/range.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::mesh {
namespace {

[[noreturn]] void refuse_corner(const Mesh& mesh, std::size_t corner) {
  throw std::invalid_argument(std::format("face {} uses vertex {}, but there are {} vertices",
                                          corner / 3, mesh.faces[corner],
                                          mesh.positions.size() / 3));
}

/// Cells so small that only copies of a vertex share one, even if they were computed apart.
class WeldGrid {
 public:
  explicit WeldGrid(std::span<const double> positions) : positions_(positions) {
    const Vec3<double> origin = row_at(positions, 0);
    Vec3<double> reach{};
    double poison = 0.0;
    for (std::size_t vertex = 0; vertex < positions.size() / 3; ++vertex) {
      const Vec3<double> offset = abs(row_at(positions, vertex) - origin);
      reach = max(reach, offset);
      poison += offset.x + offset.y + offset.z;
    }
    if (!(poison < 1e30)) {
      check_all("vertices", positions, closed(-1e20, 1e20));
    }
    const double size = max(max(reach.x, reach.y), max(reach.z, 1e-30));
    scale_ = 0x1p32 / size;
    // An odd shift keeps round coordinates off the cells' walls.
    low_ = origin - size * kPi;
  }

  [[nodiscard]] std::array<std::int64_t, 3> cell(std::size_t vertex) const {
    const Vec3<double> at = (row_at(positions_, vertex) - low_) * scale_;
    return {static_cast<std::int64_t>(at.x), static_cast<std::int64_t>(at.y),
            static_cast<std::int64_t>(at.z)};
  }

  [[nodiscard]] std::uint32_t hash(std::size_t vertex) const {
    std::uint64_t bits = 0;
    for (const std::int64_t coordinate : cell(vertex)) {
      bits = (bits ^ (bits >> 29U) ^ static_cast<std::uint64_t>(coordinate)) * 0x9e3779b97f4a7c15U;
    }
    return static_cast<std::uint32_t>(bits >> 32U);
  }

 private:
  std::span<const double> positions_;
  Vec3<double> low_{};
  double scale_;
};

}  // namespace

void check_per_vertex(const Mesh& mesh, const char* name, std::span<const double> array,
                      std::size_t width) {
  if (array.size() != mesh.positions.size() / 3 * width) {
    throw std::invalid_argument(std::format("there are {} {}, but {} vertices",
                                            array.size() / width, name, mesh.positions.size() / 3));
  }
  check_all(name, array, {});
}

std::size_t vertex_at(const Mesh& mesh, std::size_t corner) {
  const auto vertex = static_cast<std::size_t>(mesh.faces[corner]);
  if (vertex >= mesh.positions.size() / 3) {
    refuse_corner(mesh, corner);
  }
  return vertex;
}

void weld(const Mesh& mesh, std::span<std::uint32_t> first_at_position) {
  const std::size_t count = first_at_position.size();
  const WeldGrid grid(mesh.positions);
  const auto hashes = std::make_unique_for_overwrite<std::uint32_t[]>(count);
  parallel::for_chunks(count, kVertexGrain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t vertex = begin; vertex < end; ++vertex) {
      hashes[vertex] = grid.hash(vertex);
      first_at_position[vertex] = static_cast<std::uint32_t>(vertex);
    }
  });
  // Few vertices have a copy. Two bit sets, which stay in the cache, find those that may.
  const std::size_t bit_mask = std::min<std::size_t>(std::bit_ceil(16 * count + 64) - 1, ~0U);
  std::vector<std::array<std::uint64_t, 2>> seen(bit_mask / 64 + 1);
  const auto word_of = [&](std::size_t vertex) -> auto& {
    return seen[(hashes[vertex] & bit_mask) / 64];
  };
  const auto bit_of = [&](std::size_t vertex) { return std::uint64_t{1} << (hashes[vertex] % 64); };
  for (std::size_t vertex = 0; vertex < count; ++vertex) {
    auto& [once, twice] = word_of(vertex);
    twice |= once & bit_of(vertex);
    once |= bit_of(vertex);
  }
  std::vector<std::uint32_t> suspects;
  for (std::uint32_t vertex = 0; vertex < count; ++vertex) {
    if ((word_of(vertex)[1] & bit_of(vertex)) != 0) {
      suspects.push_back(vertex);
    }
  }
  constexpr std::uint32_t kEmpty = ~0U;
  std::vector<std::uint32_t> table(std::bit_ceil(2 * suspects.size() + 1), kEmpty);
  for (const std::uint32_t vertex : suspects) {
    std::size_t slot = std::rotr(hashes[vertex], 4) & (table.size() - 1);
    while (table[slot] != kEmpty &&
           (hashes[table[slot]] != hashes[vertex] || grid.cell(table[slot]) != grid.cell(vertex))) {
      slot = (slot + 1) & (table.size() - 1);
    }
    first_at_position[vertex] = table[slot] = std::min(table[slot], vertex);
  }
}

std::unique_ptr<std::uint32_t[]> welded_corners(const Mesh& mesh,
                                                std::span<const std::uint32_t> welded) {
  auto corners = std::make_unique_for_overwrite<std::uint32_t[]>(mesh.faces.size());
  parallel::for_chunks(mesh.faces.size(), 8 * kVertexGrain,
                       [&](std::size_t begin, std::size_t end) {
                         for (std::size_t corner = begin; corner < end; ++corner) {
                           corners[corner] = welded[vertex_at(mesh, corner)];
                         }
                       });
  return corners;
}

}  // namespace shadefit::mesh
