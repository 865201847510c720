// From attributes on the corners of faces to attributes on vertices.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace shadefit::mesh {

/// The index of a position, and two keys that tell its vertices apart.
using Corner = std::array<std::int32_t, 3>;

/// Returns the distinct corners, and writes each corner's place among them. Position i stays vertex
/// i, with the keys of its first corner, or 0 if it has none. Copies for seams follow, sorted.
std::vector<Corner> split_seams(std::span<const Corner> corners, std::size_t positions,
                                std::span<std::int64_t> vertices);

}  // namespace shadefit::mesh
