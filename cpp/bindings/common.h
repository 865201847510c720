// What every binding file includes.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <optional>
#include <span>

#include "shadefit/math/columns.h"
#include "shadefit/parallel/parallel.h"

namespace py = pybind11;
using py::literals::operator""_a;

namespace shadefit::bindings {

template <class Value>
using Packed = py::array_t<Value, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> read_span(const Packed<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

}  // namespace shadefit::bindings

/// A Column crosses as a flat float64 array, not as a list of Python floats.
template <>
struct pybind11::detail::type_caster<shadefit::Column> {
  PYBIND11_TYPE_CASTER(shadefit::Column, const_name("numpy.typing.NDArray[numpy.float64]"));

  bool load(handle source, bool /*convert*/) {
    const auto values = shadefit::bindings::Packed<double>::ensure(source);
    if (values) {
      value.assign(values.data(), values.data() + values.size());
    }
    return static_cast<bool>(values);
  }

  static handle cast(const shadefit::Column& column, return_value_policy /*policy*/,
                     handle /*parent*/) {
    return array_t<double>(std::ssize(column), column.data()).release();
  }
};

namespace shadefit::bindings {

/// Held around long work: releases the GIL, lets Ctrl-C through, and shows progress.
class LongCall {
 public:
  LongCall();
  ~LongCall();
  LongCall(const LongCall&) = delete;
  LongCall& operator=(const LongCall&) = delete;

 private:
  void poll(double share);

  py::object progress_;
  parallel::Watcher watcher_;
  std::optional<py::gil_scoped_release> released_;
};

/// For a def whose arguments and result hold no Python objects.
using long_call = py::call_guard<LongCall>;

using Binder = void (*)(py::module_&);

/// The shared machinery, in the order that module.cpp binds it.
void bind_tape(py::module_& m);
void bind_formula(py::module_& m);
void bind_header(py::module_& m);
void bind_fit(py::module_& m);
void bind_lut(py::module_& m);
void bind_products(py::module_& m);

/// Use SHADEFIT_TOPIC.
bool register_topic(const char* name, Binder binder) noexcept;

}  // namespace shadefit::bindings

/// Opens the function that fills the submodule `shadefit._core.name`, which is called `m`.
#define SHADEFIT_TOPIC(name)                                          \
  static void bind_topic_##name(py::module_&);                        \
  [[maybe_unused]] static const bool registered_##name =              \
      ::shadefit::bindings::register_topic(#name, bind_topic_##name); \
  static void bind_topic_##name(py::module_& m)
