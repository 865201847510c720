#include <ranges>

#include "call.h"
#include "shadefit/emit/header.h"
#include "shadefit/eval/mixed.h"

namespace shadefit::bindings {
namespace {

using expr::Argument;
using expr::Formula;

/// The type's own call slot. Going through a `__call__` method would double a scalar call's time.
PyObject* call_slot(PyObject* self, PyObject* positional, PyObject* keywords) {
  try {
    return call_formula(self, positional, keywords).release().ptr();
  } catch (...) {
    py::detail::translate_exception(std::current_exception());
    return nullptr;
  }
}

void bind_parts(py::module_& m) {
  py::class_<Range>(m, "Range")
      .def(py::init<double, double, bool, bool>(), "low"_a, "high"_a, "open_low"_a = false,
           "open_high"_a = false)
      .def_readonly("low", &Range::low)
      .def_readonly("high", &Range::high)
      .def_readonly("open_low", &Range::open_low)
      .def_readonly("open_high", &Range::open_high);
  py::enum_<expr::Provenance>(m, "Provenance")
      .value("published", expr::Provenance::published)
      .value("reconstructed", expr::Provenance::reconstructed)
      .value("ours", expr::Provenance::ours);
  py::enum_<expr::Precision>(m, "Precision")
      .value("float", expr::Precision::float32)
      .value("half", expr::Precision::half);
  py::class_<expr::About>(m, "About")
      .def(py::init<std::string, expr::Provenance, std::string>(), "summary"_a, "provenance"_a,
           "source"_a)
      .def_readonly("summary", &expr::About::summary)
      .def_readonly("provenance", &expr::About::provenance)
      .def_readonly("source", &expr::About::source);
  py::class_<expr::Cost>(m, "Cost")
      .def_readonly("ops", &expr::Cost::ops)
      .def_readonly("transcendentals", &expr::Cost::transcendentals)
      .def_readonly("clamp_ops", &expr::Cost::clamp_ops)
      .def_readonly("texture_reads", &expr::Cost::texture_reads);
  py::class_<Argument>(m, "Argument")
      .def_readonly("name", &Argument::name)
      .def_readonly("parameter", &Argument::parameter)
      .def_readonly("lanes", &Argument::lanes)
      .def_property_readonly("default", [](const Argument& a) { return a.domain.default_value; })
      .def_property_readonly("repeats",
                             [](const Argument& a) { return a.domain.wrap == Wrap::repeat; });
  py::class_<expr::Node, std::shared_ptr<expr::Node>>(m, "Parameter")
      .def_readonly("name", &expr::Node::name)
      .def_property_readonly("struct_name", [](const expr::Node& node) {
        return node.type.record ? std::optional(node.type.record->name) : std::nullopt;
      });
}

}  // namespace

void bind_formula(py::module_& m) {
  bind_parts(m);
  py::class_<Formula>(
      m, "Formula", py::dynamic_attr(),
      py::custom_type_setup([](PyHeapTypeObject* type) { type->ht_type.tp_call = call_slot; }))
      .def_property_readonly("name", [](const Formula& f) { return f.function()->name; })
      .def_property_readonly("about", [](const Formula& f) { return f.function()->about; })
      .def_property_readonly("parameters",
                             [](const Formula& f) {
                               std::vector<std::shared_ptr<expr::Node>> nodes;
                               for (const expr::NodePtr& node : f.function()->parameters) {
                                 nodes.push_back(std::const_pointer_cast<expr::Node>(node));
                               }
                               return nodes;
                             })
      .def_property_readonly("arguments", &Formula::arguments)
      .def_property_readonly("textures", &Formula::textures)
      .def_property_readonly("results",
                             [](const Formula& f) {
                               std::vector<std::pair<std::string, int>> fields;
                               for (const expr::Field& field : f.results()) {
                                 fields.emplace_back(field.name, field.lanes);
                               }
                               return fields;
                             })
      .def_property_readonly("is_half", [](const Formula& f) { return f.function()->half; })
      .def_property_readonly("tape", &Formula::tape)
      .def_property_readonly("cost", &Formula::cost)
      .def_property_readonly(
          "equation",
          [](const Formula& f) {
            return expr::statements_of(*f.function()) | std::views::split(std::string_view("; ")) |
                   std::views::join_with(std::string_view(";\n")) | std::ranges::to<std::string>();
          },
          "Its steps, as HLSL statements.")
      .def("describe", [](const Formula& f) { return expr::describe(f); })
      .def(
          "emit",
          [](const Formula& f, std::string_view language, std::string_view prefix) {
            return expr::emit({f.function()->name, "", {f}}, expr::language_named(language),
                              prefix);
          },
          "language"_a, "prefix"_a = "sf_", "A header with this function and those that it calls.")
      .def(
          "rounding_error",
          [](const Formula& f, bool half) {
            return half ? f.half_error() : expr::worst_rounding(f, expr::Precision::float32).error;
          },
          py::kw_only(), "half"_a = false,
          "How far float32, or half precision, is from double at worst.")
      .def("in_half", expr::in_mixed_precision, "tolerance"_a = expr::kSafeInHalf, long_call(),
           "The same function, in half precision wherever that keeps it within the tolerance.")
      .def_property_readonly("half_steps",
                             [](const Formula& f) {
                               return std::ranges::count(f.tape().steps, true, &expr::Step::half);
                             })
      .def("sample_domain", &Formula::sample_domain, "count"_a, "seed"_a = 0,
           "Valid arguments, as one array per lane. Many lie on the domain's edges.")
      .def(
          "reference",
          [](const Formula& f, const Columns& lanes, const std::vector<py::object>& images,
             double texel_step) {
            Textures textures;
            for (std::size_t i = 0; i < images.size(); ++i) {
              textures.add(f.textures().at(i), images[i]);
            }
            Columns exact = f(lanes, textures.views);
            return std::pair(std::move(exact),
                             expr::gpu_uncertainty(f.tape(), lanes, textures.views, texel_step));
          },
          "lanes"_a, "textures"_a, "texel_step"_a = 0.0,
          "Per output lane: the double result, and how far a GPU may be from it.")
      .def("__repr__",
           [](const Formula& f) { return "<shadefit formula " + f.function()->name + ">"; })
      .def("__reduce__", [](const py::object& self) {
        return py::module_::import("shadefit._formulas").attr("reduce")(self);
      });
}

void bind_header(py::module_& m) {
  py::class_<expr::Constant>(m, "Constant")
      .def(py::init<std::string, double, std::string>(), "name"_a, "value"_a, "comment"_a = "")
      .def_readonly("name", &expr::Constant::name)
      .def_readonly("value", &expr::Constant::value);
  m.def(
      "emit",
      [](std::string name, std::string summary, std::vector<Formula> formulas,
         std::vector<expr::Constant> constants, std::string_view language,
         std::string_view prefix) {
        return expr::emit(
            {std::move(name), std::move(summary), std::move(formulas), std::move(constants)},
            expr::language_named(language), prefix);
      },
      "name"_a, "summary"_a, "formulas"_a, "constants"_a, "language"_a, "prefix"_a, long_call());
  py::dict suffixes;
  for (const std::string& name : expr::language_names()) {
    suffixes[py::str(name)] = expr::file_suffix(expr::language_named(name));
  }
  m.attr("SUFFIXES") = suffixes;
  m.def("at_most", expr::at_most, "value"_a, "digits"_a = 2);
  m.def("emitted_name", expr::emitted_name, "prefix"_a, "header"_a, "name"_a);
}

}  // namespace shadefit::bindings
