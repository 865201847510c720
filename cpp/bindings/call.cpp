#include "call.h"

#include <cstring>
#include <format>

namespace shadefit::bindings {
namespace {

using expr::Argument;
using expr::Formula;

/// The value given for each of the function's parameters; null where it was left out.
std::vector<py::handle> match(const expr::Function& function, py::handle positional,
                              py::handle keywords, py::handle& out) {
  std::vector<py::handle> values(function.parameters.size());
  const auto count = static_cast<std::size_t>(PyTuple_GET_SIZE(positional.ptr()));
  if (count > values.size()) {
    throw py::type_error(
        std::format("{}() takes {} arguments, but got {}", function.name, values.size(), count));
  }
  for (std::size_t i = 0; i < count; ++i) {
    values[i] = PyTuple_GET_ITEM(positional.ptr(), i);
  }
  if (!keywords) {
    return values;
  }
  for (const auto& [key, value] : py::reinterpret_borrow<py::dict>(keywords)) {
    const auto name = key.cast<std::string_view>();
    const auto found = std::find_if(function.parameters.begin(), function.parameters.end(),
                                    [&](const auto& parameter) { return parameter->name == name; });
    const auto index = static_cast<std::size_t>(found - function.parameters.begin());
    if (index == values.size() && name == "out") {
      out = value.is_none() ? py::handle() : value;
      continue;
    }
    if (index == values.size() || values[index]) {
      throw py::type_error(
          std::format("{}() got an unknown or repeated argument '{}'", function.name, name));
    }
    values[index] = value;
  }
  return values;
}

bool is_plain_array(py::handle value) {
  static const py::handle ndarray = attribute_of("numpy", "ndarray");
  return py::type::handle_of(value).is(ndarray);
}

/// A struct may be a dict, or anything with its fields as attributes.
py::object value_of(const Formula& formula, const Argument& argument,
                    const std::vector<py::handle>& given) {
  auto value = py::reinterpret_borrow<py::object>(given[argument.parameter]);
  if (value && formula.function()->parameters[argument.parameter]->type.record) {
    const py::str field(argument.name);
    value = PyDict_Check(value.ptr())
                ? py::reinterpret_borrow<py::object>(PyDict_GetItem(value.ptr(), field.ptr()))
                : py::getattr(value, field, py::none());
  }
  if (value && !value.is_none()) {
    const bool may_be_masked = py::isinstance<py::array>(value) && !is_plain_array(value);
    return may_be_masked
               ? py::module_::import("shadefit._arrays").attr("unmasked")(argument.name, value)
               : value;
  }
  if (!argument.domain.default_value) {
    throw py::type_error(std::format("{}() needs {}", formula.function()->name, argument.name));
  }
  return py::float_(*argument.domain.default_value);
}

bool is_plain_number(py::handle value) {
  return PyFloat_Check(value.ptr()) || PyLong_Check(value.ptr());
}

double as_double(py::handle number) {
  return py::float_(py::reinterpret_borrow<py::object>(number));
}

/// Appends an argument's lanes, if it is one value in double precision.
bool append_lanes(const Argument& argument, py::handle value, Column& point) {
  if (is_plain_number(value) && !argument.domain.unit_length) {
    point.insert(point.end(), argument.lanes, as_double(value));
    return true;
  }
  if (argument.lanes == 1) {
    return false;
  }
  if (PyList_Check(value.ptr()) || PyTuple_Check(value.ptr())) {
    const std::span items(PySequence_Fast_ITEMS(value.ptr()), py::len(value));
    const bool fits =
        std::ssize(items) == argument.lanes && std::ranges::all_of(items, is_plain_number);
    for (const py::handle item : items.first(fits ? items.size() : 0)) {
      point.push_back(as_double(item));
    }
    return fits;
  }
  if (!is_plain_array(value)) {
    return false;
  }
  const auto array = py::reinterpret_borrow<py::array>(value);
  static const py::handle plain_double = py::dtype::of<double>().release();
  const bool fits =
      array.dtype().is(plain_double) && array.ndim() == 1 && array.shape(0) == argument.lanes;
  for (int lane = 0; fits && lane < argument.lanes; ++lane) {
    std::memcpy(&point.emplace_back(),
                static_cast<const char*>(array.data()) + lane * array.strides()[0], sizeof(double));
  }
  return fits;
}

/// Null unless every argument is one value. Arrays and a SIMD machine would cost several times
/// more.
py::object call_on_point(const Formula& formula, const std::vector<py::object>& values,
                         const Textures& textures) {
  Column point;
  point.reserve(formula.tape().inputs);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!append_lanes(formula.arguments()[i], values[i], point)) {
      return {};
    }
  }
  const Column outputs = formula(point, textures.views);
  const double* next = outputs.data();
  return as_result(formula.results(), [&](std::size_t i) -> py::object {
    static const py::handle float64 = attribute_of("numpy", "float64");
    const int lanes = formula.results()[i].lanes;
    if (lanes == 1) {
      return float64(*next++);
    }
    py::array_t<double> vector(lanes);
    std::generate_n(vector.mutable_data(), lanes, [&] { return *next++; });
    return vector;
  });
}

}  // namespace

void Textures::add(const Argument& argument, py::handle image) {
  static const py::handle isfinite = attribute_of("numpy", "isfinite");
  const py::array given = py::array::ensure(image);
  if (!given || given.dtype().kind() != 'f') {
    throw py::type_error(std::format(
        "{} must be an array of floats: scale integer texels to [0, 1]", argument.name));
  }
  const Packed<float> texels(given);
  const py::ssize_t axes = argument.lanes;
  const py::ssize_t channels = texels.ndim() == axes + 1 ? texels.shape(axes) : 1;
  if (texels.ndim() < axes || texels.ndim() > axes + 1 || channels > 4 || texels.size() == 0) {
    throw py::value_error(
        std::format("{} has shape {}, but must be ({}height, width) with up to 4 channels",
                    argument.name, shape_text(texels), axes == 3 ? "depth, " : ""));
  }
  checked("the number of texels",
          static_cast<double>(texels.size()) / static_cast<double>(channels),
          closed(1, std::numeric_limits<int>::max()));
  if (!isfinite(texels).attr("all")().cast<bool>()) {
    throw py::value_error(argument.name + " has texels that are NaN or infinite");
  }
  const auto side = [&](py::ssize_t axis) {
    return axis < 0 ? 1 : static_cast<int>(texels.shape(axis));
  };
  views.push_back({texels.data(), side(axes - 1), side(axes - 2), side(axes - 3),
                   static_cast<int>(channels), argument.domain.wrap});
  arrays.push_back(texels);
}

py::object call_formula(py::handle self, py::handle positional, py::handle keywords) {
  const auto& formula = self.cast<const Formula&>();
  py::handle out;
  const std::vector<py::handle> given = match(*formula.function(), positional, keywords, out);
  std::vector<py::object> values;
  values.reserve(formula.arguments().size());
  for (const Argument& argument : formula.arguments()) {
    values.push_back(value_of(formula, argument, given));
  }
  Textures textures;
  for (const Argument& texture : formula.textures()) {
    textures.add(texture, value_of(formula, texture, given));
  }

  const py::object result = out ? py::object() : call_on_point(formula, values, textures);
  return result ? result : call_on_arrays(self, formula, values, textures, out);
}

}  // namespace shadefit::bindings
