// What the passes over a mesh share.
#pragma once

#include <memory>

#include "shadefit/math/vec.h"
#include "shadefit/mesh/mesh.h"

namespace shadefit::mesh {

inline constexpr std::size_t kVertexGrain = 16384;

inline Vec3<double> row_at(std::span<const double> rows, std::size_t row, std::size_t width = 3) {
  return {rows[width * row], rows[width * row + 1], rows[width * row + 2]};
}

inline void set_row(std::span<double> rows, std::size_t row, const Vec3<double>& value,
                    std::size_t width = 3) {
  rows[width * row] = value.x;
  rows[width * row + 1] = value.y;
  rows[width * row + 2] = value.z;
}

inline Vec3<double> unit_or(const Vec3<double>& vector, const Vec3<double>& fallback) {
  const double length2 = dot(vector, vector);
  return length2 > 1e-200 ? vector * inverse_sqrt(length2) : fallback;
}

/// Throws std::invalid_argument unless `array` has `width` finite values for each vertex.
void check_per_vertex(const Mesh& mesh, const char* name, std::span<const double> array,
                      std::size_t width);

/// The vertex at a corner. Throws std::invalid_argument if there is none.
std::size_t vertex_at(const Mesh& mesh, std::size_t corner);

/// Maps each vertex to the first that lies within about 2e-10 of the mesh's size from it.
void weld(const Mesh& mesh, std::span<std::uint32_t> first_at_position);

/// The faces, in welded vertices.
std::unique_ptr<std::uint32_t[]> welded_corners(const Mesh& mesh,
                                                std::span<const std::uint32_t> welded);

}  // namespace shadefit::mesh
