// A formula on NumPy arrays: broadcasting, dtypes and the GIL.
#include <format>

#include "call.h"

namespace shadefit::bindings {
namespace {

using expr::Argument;
using expr::Formula;
using expr::Strided;

/// Below this many points a call is over before releasing the GIL would pay.
constexpr std::size_t kQuickCall = 2048;

/// The nearest type that array calls read.
expr::Element element_for(char kind, py::ssize_t bytes) {
  using expr::Element;
  if (kind == 'f') {
    return bytes <= 4 ? Element::float32 : Element::float64;
  }
  if (kind == 'i') {
    return bytes <= 4 ? Element::int32 : Element::int64;
  }
  if (bytes <= 2) {
    return bytes == 1 ? Element::uint8 : Element::uint16;
  }
  return Element::float64;
}

/// An argument as an aligned array of such a type.
struct Input {
  py::array array;
  expr::Element element;
  bool is_float32 = false;
  /// As in NumPy, Python numbers and small integers do not widen a float32 call. Nor do lists.
  bool needs_float64 = false;
  /// Without the axis of a vector's lanes.
  py::ssize_t dimensions = 0;

  Input(const Argument& argument, const py::object& value, py::array converted)
      : array(std::move(converted)) {
    const char kind = array ? array.dtype().kind() : 'O';
    if (std::string_view("fiub").find(kind) == std::string_view::npos) {
      throw py::type_error(
          std::format("{} must be a real number, or a regular array of them", argument.name));
    }
    const bool is_weak = PyFloat_CheckExact(value.ptr()) || PyLong_Check(value.ptr()) ||
                         PyList_Check(value.ptr()) || PyTuple_Check(value.ptr());
    is_float32 = kind == 'f' && array.itemsize() <= 4;
    needs_float64 = !is_weak && !is_float32 && array.itemsize() > 2;
    constexpr int kFlags = int{py::array::forcecast} | py::detail::npy_api::NPY_ARRAY_ALIGNED_;
    element = element_for(kind, array.itemsize());
    array = expr::visit_element(
        element, [&]<class T>(T) { return py::array(py::array_t<T, kFlags>(array)); });
    dimensions = array.ndim();
    // One number may stand for a whole colour, but not for a direction.
    if (argument.lanes > 1 && (dimensions > 0 || argument.domain.unit_length)) {
      --dimensions;
      if (dimensions < 0 || array.shape(dimensions) != argument.lanes) {
        throw py::value_error(std::format("{} has shape {}, but its last axis must have length {}",
                                          argument.name, shape_text(array), argument.lanes));
      }
    }
  }

  [[nodiscard]] Strided lane(int index, std::size_t rank) const {
    Strided view{static_cast<std::byte*>(const_cast<void*>(array.data())), element,
                 std::vector<std::ptrdiff_t>(rank)};
    view.data += dimensions < array.ndim() ? index * array.strides(dimensions) : 0;
    for (py::ssize_t axis = 0; axis < dimensions; ++axis) {
      view.strides[rank - dimensions + axis] = array.shape(axis) == 1 ? 0 : array.strides(axis);
    }
    return view;
  }
};

std::vector<std::size_t> broadcast_shape(const Formula& formula, const std::vector<Input>& inputs) {
  std::vector<std::size_t> shape;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const auto rank = static_cast<std::size_t>(inputs[i].dimensions);
    shape.insert(shape.begin(), rank - std::min(rank, shape.size()), 1);
    for (std::size_t axis = 0; axis < rank; ++axis) {
      std::size_t& length = shape[shape.size() - rank + axis];
      const auto own = static_cast<std::size_t>(inputs[i].array.shape()[axis]);
      if (length != own && length != 1 && own != 1) {
        throw py::value_error(
            std::format("{} has shape {}, which does not broadcast with the arguments before it",
                        formula.arguments()[i].name, shape_text(inputs[i].array)));
      }
      length = own == 1 ? length : own;
    }
  }
  return shape;
}

/// The array of `out` that takes a result. For a struct, `out` is a dict or has the fields as
/// attributes.
py::array destination_of(py::handle out, const std::string& field,
                         const std::vector<std::size_t>& shape) {
  auto value = py::reinterpret_borrow<py::object>(out);
  if (!field.empty()) {
    value = py::isinstance<py::dict>(out) ? out.attr("get")(field)
                                          : py::getattr(out, field.c_str(), py::none());
  }
  const std::string name = field.empty() ? "out" : "out." + field;
  if (!py::isinstance<py::array>(value) || value.cast<py::array>().dtype().kind() != 'f' ||
      !value.cast<py::array>().writeable()) {
    throw py::type_error(name + " must be a writeable array of floats");
  }
  auto array = value.cast<py::array>();
  if (!std::ranges::equal(std::span(array.shape(), array.ndim()), shape,
                          [](auto a, auto b) { return std::cmp_equal(a, b); })) {
    throw py::value_error(std::format("{} has shape {}, but the result has {}", name,
                                      shape_text(array),
                                      std::string(py::str(py::tuple(py::cast(shape))))));
  }
  return array;
}

/// Otherwise the last of `given` is filled from a temporary, so that `out` may be an input too.
bool can_write_directly(const std::vector<py::array>& given, const py::dtype& dtype,
                        const std::vector<Input>& inputs, const Textures& textures) {
  static const py::handle may_share_memory = attribute_of("numpy", "may_share_memory");
  constexpr int kPacked = int{py::array::c_style} | py::detail::npy_api::NPY_ARRAY_ALIGNED_;
  const py::array& array = given.back();
  const auto overlaps = [&](const py::array& other) {
    return may_share_memory(array, other).cast<bool>();
  };
  return array.dtype().equal(dtype) && (array.flags() & kPacked) == kPacked &&
         std::ranges::none_of(inputs, overlaps, &Input::array) &&
         std::ranges::none_of(textures.arrays, overlaps) &&
         std::none_of(given.begin(), given.end() - 1, overlaps);
}

}  // namespace

py::object call_on_arrays(py::handle self, const Formula& formula,
                          const std::vector<py::object>& values, const Textures& textures,
                          py::handle out) {
  std::vector<Input> inputs;
  inputs.reserve(values.size());
  bool any_float32 = false;
  bool any_float64 = false;
  for (std::size_t i = 0; i < values.size(); ++i) {
    py::array array = py::array::ensure(values[i]);
    if (array && array.dtype().kind() == 'O') {
      return py::module_::import("shadefit._trace").attr("call_traced")(self, values);
    }
    any_float32 |=
        inputs.emplace_back(formula.arguments()[i], values[i], std::move(array)).is_float32;
    any_float64 |= inputs.back().needs_float64;
  }
  const bool narrow = any_float32 && !any_float64;
  const std::vector<std::size_t> shape = broadcast_shape(formula, inputs);
  std::vector<Strided> in;
  in.reserve(formula.tape().inputs);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (int lane = 0; lane < formula.arguments()[i].lanes; ++lane) {
      in.push_back(inputs[i].lane(lane, shape.size()));
    }
  }

  const std::vector<expr::Field>& fields = formula.results();
  std::vector<py::array> results;
  std::vector<py::array> given;
  std::vector<Strided> lanes_out;
  lanes_out.reserve(formula.tape().outputs.size());
  for (const expr::Field& field : fields) {
    std::vector<std::size_t> full = shape;
    full.insert(full.end(), field.lanes > 1 ? 1 : 0, field.lanes);
    const py::dtype dtype = narrow ? py::dtype::of<float>() : py::dtype::of<double>();
    if (out) {
      given.push_back(destination_of(out, field.name, full));
    }
    const bool is_direct = out && can_write_directly(given, dtype, inputs, textures);
    py::array& result = results.emplace_back(is_direct ? given.back() : py::array(dtype, full));
    for (int lane = 0; lane < field.lanes; ++lane) {
      lanes_out.push_back(
          {static_cast<std::byte*>(result.mutable_data()) + lane * result.itemsize(),
           narrow ? expr::Element::float32 : expr::Element::float64,
           {field.lanes * result.itemsize()}});
    }
  }
  {
    std::optional<LongCall> guard;
    if (static_cast<std::size_t>(results[0].size()) > kQuickCall) {
      guard.emplace();
    }
    formula.evaluate(shape, in, lanes_out, textures.views);
  }

  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!given[i].is(results[i])) {
      given[i][py::ellipsis()] = results[i];
    }
  }
  if (out) {
    return py::reinterpret_borrow<py::object>(out);
  }
  return as_result(fields, [&](std::size_t i) {
    return results[i].ndim() == 0 ? py::object(results[i][py::tuple()]) : py::object(results[i]);
  });
}

}  // namespace shadefit::bindings
