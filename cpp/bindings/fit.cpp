#include "shadefit/fit/fit.h"

#include "common.h"

namespace shadefit::bindings {
namespace {

using expr::Tape;
using fit::Fit;

/// A step as saved fits store it: its op, its operands, a constant's value, and its name.
using SavedStep = std::tuple<std::string, std::vector<int>, double, std::string>;

std::vector<SavedStep> saved_steps(const Tape& tape) {
  std::vector<SavedStep> saved;
  for (const expr::Step& step : tape.steps) {
    const auto name = tape.names.find(static_cast<int>(saved.size()));
    const expr::OpInfo& info = expr::info(step.op);
    saved.emplace_back(info.name,
                       std::vector(step.operands.begin(), step.operands.begin() + info.operands),
                       step.value, name == tape.names.end() ? "" : name->second);
  }
  return saved;
}

Tape loaded_tape(int inputs, const std::vector<SavedStep>& steps, std::vector<int> outputs) {
  Tape tape{inputs, {}, std::move(outputs), {}};
  for (const auto& [op, operands, value, name] : steps) {
    if (!name.empty()) {
      tape.names[static_cast<int>(tape.steps.size())] = name;
    }
    expr::Step& step = tape.steps.emplace_back(expr::Step{expr::op_named(op), {-1, -1, -1}, value});
    std::copy_n(operands.begin(), std::min<std::size_t>(operands.size(), 3), step.operands.begin());
  }
  tape.validate();
  return tape;
}

}  // namespace

void bind_tape(py::module_& m) {
  py::class_<Tape>(m, "Tape")
      .def(py::init(&loaded_tape), "inputs"_a, "steps"_a, "outputs"_a)
      .def_property_readonly("steps", saved_steps)
      .def_readonly("outputs", &Tape::outputs);
}

void bind_fit(py::module_& m) {
  py::class_<fit::Variable>(m, "Variable")
      .def(py::init<std::string, Range>(), "name"_a, "range"_a)
      .def_readonly("name", &fit::Variable::name)
      .def_readonly("range", &fit::Variable::range);
  py::class_<fit::Table>(m, "Table")
      .def(py::init<Columns, Columns>(), "x"_a, "y"_a)
      .def_readonly("x", &fit::Table::x)
      .def_readonly("y", &fit::Table::y);
  py::class_<Fit>(m, "Fit")
      .def(py::init<std::string, expr::About, std::vector<fit::Variable>, std::vector<std::string>,
                    Column, Tape, bool, double, double, fit::Table, expr::Precision,
                    std::optional<double>, std::optional<double>, std::vector<std::string>>(),
           "name"_a, "about"_a, "inputs"_a, "parameter_names"_a, "constants"_a, "model"_a,
           "relative"_a, "max_error"_a, "rms_error"_a, "preview"_a, "precision"_a, "proven_error"_a,
           "held_out_error"_a, "remarks"_a)
      .def_readonly("name", &Fit::name)
      .def(
          "renamed",
          [](Fit fit, std::string name) {
            fit.name = std::move(name);
            return fit;
          },
          "name"_a)
      .def_readonly("about", &Fit::about)
      .def_readonly("inputs", &Fit::inputs)
      .def_readonly("parameter_names", &Fit::parameter_names)
      .def_readonly("constants", &Fit::constants)
      .def_readonly("model", &Fit::model)
      .def_readonly("relative", &Fit::relative)
      .def_readonly("max_error", &Fit::max_error)
      .def_readonly("rms_error", &Fit::rms_error)
      .def_readonly("preview", &Fit::preview)
      .def_readonly("precision", &Fit::precision)
      .def_readonly("proven_error", &Fit::proven_error)
      .def_readonly("held_out_error", &Fit::held_out_error)
      .def_readonly("remarks", &Fit::remarks)
      .def("rounded_error", &Fit::rounded_error, "format"_a, long_call())
      .def("rechecked", &fit::rechecked, long_call())
      .def("code", &Fit::code)
      .def("error_text", &Fit::error_text)
      .def("form", &Fit::form)
      .def("formula", &Fit::formula, "clamps"_a = true);
}

}  // namespace shadefit::bindings
