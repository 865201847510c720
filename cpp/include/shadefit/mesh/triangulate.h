// Polygons as triangles.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace shadefit::mesh {

/// Three vertices for each of a polygon's size - 2 triangles, which cover it and keep its winding.
/// `vertices` holds the polygons' corners end to end, as rows of `positions`. A polygon becomes a
/// fan about its first corner, unless that would fold over. Faults throw std::invalid_argument.
std::vector<std::int64_t> triangulate(std::span<const double> positions,
                                      std::span<const std::int64_t> vertices,
                                      std::span<const std::int64_t> sizes);

}  // namespace shadefit::mesh
