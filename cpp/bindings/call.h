// Calling a formula from Python: keywords, broadcasting, dtypes and the GIL.
#pragma once

#include "common.h"
#include "shadefit/expr/formula.h"

namespace shadefit::bindings {

/// `self` is the Formula, and `keywords` may be null.
py::object call_formula(py::handle self, py::handle positional, py::handle keywords);

/// Views of a formula's textures, and the arrays that keep them alive.
struct Textures {
  std::vector<py::array> arrays;
  std::vector<TextureView> views;

  /// The image is (height, width[, channels]), with a depth first for a 3D texture.
  void add(const expr::Argument& argument, py::handle image);
};

}  // namespace shadefit::bindings
