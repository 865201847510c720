// A triangle mesh. Arrays are flat, and the caller's.
#pragma once

#include <cstdint>
#include <span>

namespace shadefit::mesh {

inline constexpr std::size_t kMaxTriangles = 50'000'000;

struct Mesh {
  /// (vertices, 3)
  std::span<const double> positions;
  /// (triangles, 3), counter-clockwise from outside.
  std::span<const std::int64_t> faces;
};

}  // namespace shadefit::mesh
