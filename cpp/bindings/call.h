// Calling a formula from Python: its arguments going in, and its results coming out.
#pragma once

#include "common.h"
#include "shadefit/eval/formula.h"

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

/// `values` has one object for each of the formula's arguments. `out` is null, or takes the
/// results.
py::object call_on_arrays(py::handle self, const expr::Formula& formula,
                          const std::vector<py::object>& values, const Textures& textures,
                          py::handle out);

inline std::string shape_text(const py::array& array) { return py::str(array.attr("shape")); }

/// It is never released, so that a static may hold it.
inline py::handle attribute_of(const char* module, const char* name) {
  return py::object(py::module_::import(module).attr(name)).release();
}

/// The lone result, or a struct's fields as attributes. `part(i)` makes the i-th, in order.
template <class Part>
py::object as_result(const std::vector<expr::Field>& fields, Part part) {
  if (fields[0].name.empty()) {
    return part(0);
  }
  static const py::handle namespace_type = attribute_of("types", "SimpleNamespace");
  py::object record = namespace_type();
  for (std::size_t i = 0; i < fields.size(); ++i) {
    py::setattr(record, py::str(fields[i].name), part(i));
  }
  return record;
}

}  // namespace shadefit::bindings
