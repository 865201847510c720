// Which side of a mesh is its outside.
#pragma once

#include <vector>

#include "shadefit/mesh/mesh.h"

namespace shadefit::mesh {

/// 1 for each face that is wound against most of the surface that it is joined to, by area.
std::vector<std::uint8_t> dissenting_faces(const Mesh& mesh);

enum class Doubt {
  none,
  /// It is a bowl, or else a cap that is inside out, and has no normals to say which.
  open_and_concave,
  /// It is closed, or nearly so, and its own normals point inwards.
  normals_point_inwards
};

struct Winding {
  /// 1 for each face that is clockwise from outside.
  std::vector<std::uint8_t> is_backward;
  Doubt doubt = Doubt::none;
};

/// `normals` say which side is out, unless they are zero. Other faces follow their neighbours, and
/// a surface that is closed, or nearly so, faces away from what it encloses.
Winding find_winding(const Mesh& mesh, std::span<const double> normals);

}  // namespace shadefit::mesh
