// Meshes saved as text. Faults throw std::invalid_argument.
#pragma once

#include <string_view>
#include <vector>

#include "shadefit/mesh/corners.h"

namespace shadefit::mesh {

struct Obj {
  /// The v, vt and vn lines, with three, two and three values each.
  std::array<std::vector<double>, 3> attributes;
  /// The red, green and blue that follow a position, on the v lines that have them.
  std::vector<double> colours;
  /// Indices into the attributes from 0, with -1 for one that is left out.
  std::vector<Corner> corners;
  /// How many corners each face has.
  std::vector<std::int32_t> sizes;
};

inline constexpr std::array<int, 3> kObjWidths{3, 2, 3};

/// The geometry of a Wavefront OBJ file, in the file's order.
Obj parse_obj(std::string_view text);

/// The numbers between spaces and line ends, from byte `start` on.
std::vector<double> parse_numbers(std::string_view text, std::size_t start);

}  // namespace shadefit::mesh
