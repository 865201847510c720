// Users' own functions: tracing, fitting, searching and tabulating.
#include <pybind11/functional.h>

#include "common.h"
#include "shadefit/fit/two_stage.h"
#include "shadefit/lut/smallest.h"
#include "shadefit/search/search.h"

namespace shadefit::bindings {
namespace {

using expr::Tape;

/// A model that Python has already traced, so that C++ never calls back for it.
fit::Model model_of(const Tape& tape) {
  return [tape](Exprs x, const Exprs& c) {
    x.insert(x.end(), c.begin(), c.end());
    return expr::replay(tape, x);
  };
}

void bind_tracing(py::module_& m) {
  py::class_<Expr>(m, "Expr").def(py::init<double>(), "value"_a);
  m.def("input", [](std::string name) { return expr::input(std::move(name)); }, "name"_a);
  m.def(
      "operation",
      [](std::string_view name, const Exprs& operands) {
        const expr::Op op = expr::op_named(name);
        if (!expr::is_arithmetic(op) || std::ssize(operands) != expr::info(op).operands) {
          throw py::value_error("wrong operands for " + std::string(name));
        }
        return expr::operation(op, operands);
      },
      "name"_a, "operands"_a);
  m.def(
      "lower",
      [](const Exprs& inputs, const Exprs& outputs) { return expr::lower(inputs, outputs); },
      "inputs"_a, "outputs"_a);
  m.def(
      "replay", [](const Tape& tape, const Exprs& inputs) { return expr::replay(tape, inputs); },
      "tape"_a, "inputs"_a);
  m.def("with_gradients", [](const Tape& tape) { return expr::with_gradients(tape, 0); }, "tape"_a);
}

void bind_fitting(py::module_& m) {
  using fit::Problem;
  py::class_<fit::Parameter>(m, "Parameter")
      .def(py::init<std::string, Range, std::optional<double>>(), "name"_a, "range"_a, "start"_a);
  py::class_<fit::Pin>(m, "Pin").def(py::init<Column, Column>(), "at"_a, "values"_a);
  py::class_<fit::Options>(m, "Options")
      .def(py::init<int, int, std::uint64_t, std::size_t>(), "power"_a, "starts"_a, "seed"_a,
           "grid"_a);
  py::class_<Problem>(m, "Problem")
      .def(py::init([](std::string name, expr::About about, std::vector<fit::Variable> inputs,
                       const std::optional<Target>& target, std::optional<fit::Table> table,
                       const std::optional<Target>& weight, bool relative,
                       std::vector<fit::Pin> pins) {
             return Problem{.name = std::move(name),
                            .about = std::move(about),
                            .inputs = std::move(inputs),
                            .target = target.value_or(nullptr),
                            .table = std::move(table),
                            .weight = weight.value_or(nullptr),
                            .relative = relative,
                            .pins = std::move(pins)};
           }),
           "name"_a, "about"_a, "inputs"_a, "target"_a, "table"_a, "weight"_a, "relative"_a,
           "pins"_a)
      .def(
          "with_model",
          [](Problem problem, std::vector<fit::Parameter> parameters, const Tape& model,
             const std::optional<Tape>& guards) {
            problem.parameters = std::move(parameters);
            problem.model = model_of(model);
            problem.guards = guards ? model_of(*guards) : nullptr;
            return problem;
          },
          "parameters"_a, "model"_a, "guards"_a);
  m.def("solve", fit::solve, "problem"_a, "options"_a, long_call());
  m.def("assess", fit::assess, "problem"_a, "constants"_a, "options"_a, long_call());
  m.def(
      "solve_two_stage",
      [](const Problem& problem, std::size_t materials,
         const std::vector<fit::Parameter>& parameters, const Tape& form,
         const fit::Options& options) {
        return fit::solve_two_stage(
            {problem, materials},
            [&](std::size_t) { return fit::SecondStage{parameters, model_of(form)}; }, options);
      },
      "problem"_a, "materials"_a, "parameters"_a, "form"_a, "options"_a, long_call());
}

}  // namespace
}  // namespace shadefit::bindings

SHADEFIT_TOPIC(custom) {
  using namespace shadefit;
  using bindings::long_call;
  bindings::bind_tracing(m);
  bindings::bind_fitting(m);

  py::class_<search::Options>(m, "SearchOptions")
      .def(py::init<int, int, double, std::uint64_t, std::uint64_t>(), "max_ops"_a,
           "transcendental_price"_a, "seconds"_a, "steps"_a, "seed"_a);
  py::class_<search::Search>(m, "Search")
      .def(py::init<fit::Problem, const search::Options&>(), "problem"_a, "options"_a)
      .def("run", &search::Search::run, long_call())
      .def("front", &search::Search::front, long_call())
      .def_property_readonly("steps", &search::Search::steps_taken);

  m.def(
      "tabulate",
      [](std::string name, expr::About about, std::vector<lut::Axis> axes, Target target) {
        return lut::tabulate(std::move(name), std::move(about), std::move(axes),
                             lut::on_grid(std::move(target)));
      },
      "name"_a, "about"_a, "axes"_a, "target"_a, long_call());
  m.def(
      "smallest_table",
      [](const std::string& name, const expr::About& about, std::vector<lut::Axis> axes,
         Target target, double max_error) {
        auto found = lut::smallest_table(name, about, std::move(axes),
                                         lut::on_grid(std::move(target)), max_error);
        return std::pair(std::move(found.table), static_cast<int>(found.texel));
      },
      "name"_a, "about"_a, "axes"_a, "target"_a, "max_error"_a, long_call());
}
