#include "shadefit/mesh/corners.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <stdexcept>

namespace shadefit::mesh {

std::vector<Corner> split_seams(std::span<const Corner> corners, std::size_t positions,
                                std::span<std::int64_t> vertices) {
  std::vector<Corner> distinct(positions, Corner{-1, 0, 0});
  // The corners that differ from their position's first are bucketed by position.
  std::vector<std::uint32_t> ends(positions + 1);
  for (std::size_t i = 0; i < corners.size(); ++i) {
    const auto position = static_cast<std::size_t>(corners[i][0]);
    if (position >= positions) {
      throw std::invalid_argument(
          std::format("a face uses a vertex that is not among its {}", positions));
    }
    if (distinct[position][0] < 0) {
      distinct[position] = corners[i];
    }
    const bool is_copy = distinct[position] != corners[i];
    vertices[i] = is_copy ? -1 : corners[i][0];
    ends[position + 1] += is_copy ? 1 : 0;
  }
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  std::vector<std::uint32_t> copies(ends.back());
  for (std::size_t i = 0; i < corners.size(); ++i) {
    if (vertices[i] < 0) {
      copies[ends[corners[i][0]]++] = static_cast<std::uint32_t>(i);
    }
  }
  for (std::size_t position = 0, begin = 0; position < positions; begin = ends[position++]) {
    distinct[position][0] = static_cast<std::int32_t>(position);
    const std::span bucket = std::span(copies).subspan(begin, ends[position] - begin);
    std::ranges::sort(bucket, {}, [&](std::uint32_t i) { return corners[i]; });
    for (const std::uint32_t i : bucket) {
      if (corners[i] != distinct.back()) {
        distinct.push_back(corners[i]);
      }
      vertices[i] = std::ssize(distinct) - 1;
    }
  }
  return distinct;
}

}  // namespace shadefit::mesh
