// Users' own functions: tracing, fitting, searching and tabulating.
#include <pybind11/functional.h>

#include "common.h"
#include "shadefit/expr/composed.h"
#include "shadefit/fit/families.h"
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
  m.def("cost_of", [](const Tape& tape) { return expr::cost_of(tape); }, "tape"_a);
  m.def("composed", expr::composed, "name"_a, "x"_a);
  m.def("composed_names", expr::composed_names);
  m.def(
      "lower",
      [](const Exprs& inputs, const Exprs& outputs) { return expr::lower(inputs, outputs); },
      "inputs"_a, "outputs"_a);
  m.def(
      "evaluate",
      [](const Tape& tape, const Columns& x) { return expr::evaluate_columns(tape, x); }, "tape"_a,
      "x"_a);
  m.def(
      "replay", [](const Tape& tape, const Exprs& inputs) { return expr::replay(tape, inputs); },
      "tape"_a, "inputs"_a);
}

void bind_fitting(py::module_& m) {
  using fit::Problem;
  py::class_<fit::Parameter>(m, "Parameter")
      .def(py::init<std::string, Range, std::optional<double>>(), "name"_a, "range"_a, "start"_a);
  py::class_<fit::Pin>(m, "Pin").def(py::init<Column, Column>(), "at"_a, "values"_a);
  py::class_<fit::Options>(m, "Options")
      .def(py::init([](int power, int starts, std::uint64_t seed, std::size_t grid) {
             return fit::Options{
                 .power = power, .starts = starts, .seed = seed, .grid = grid, .thorough = true};
           }),
           "power"_a, "starts"_a, "seed"_a, "grid"_a);
  py::class_<fit::Rational>(m, "Rational")
      .def(py::init<int, int>(), "numerator"_a, "denominator"_a)
      .def("text", &fit::Rational::text);
  py::class_<Problem>(m, "Problem")
      .def(py::init([](std::string name, expr::About about, std::vector<fit::Variable> inputs) {
             return Problem{std::move(name), std::move(about), std::move(inputs)};
           }),
           "name"_a, "about"_a, "inputs"_a)
      .def_readwrite("target", &Problem::target)
      .def_readwrite("traced_target", &Problem::traced_target)
      .def_readwrite("table", &Problem::table)
      .def_readwrite("weight", &Problem::weight)
      .def_readwrite("relative", &Problem::relative)
      .def_readwrite("pins", &Problem::pins)
      .def_readwrite("bounds", &Problem::bounds)
      .def_readwrite("directions", &Problem::directions)
      .def_readwrite("precision", &Problem::precision)
      .def(
          "with_model",
          [](Problem problem, std::vector<fit::Parameter> parameters, const Tape& model) {
            problem.parameters = std::move(parameters);
            problem.model = model_of(model);
            return problem;
          },
          "parameters"_a, "model"_a)
      .def("with_family", fit::with_family, "family"_a, "materials"_a);
  m.def("solve", py::overload_cast<const Problem&, const fit::Options&>(fit::solve), "problem"_a,
        "options"_a, long_call());
  m.def("solve_family",
        py::overload_cast<Problem, const fit::Rational&, const fit::Options&>(fit::solve),
        "problem"_a, "family"_a, "options"_a, long_call());
  m.def("best_rational", fit::best_rational, "problem"_a, "max_ops"_a, "options"_a, long_call());
  m.def(
      "solve_two_stage",
      [](const Problem& problem, std::size_t materials, const fit::Rational& family,
         const fit::Options& options) {
        const fit::SecondStage form = fit::second_stage(
            family,
            {problem.inputs.end() - static_cast<std::ptrdiff_t>(materials), problem.inputs.end()});
        return fit::solve_two_stage(
            {problem, materials}, [&](std::size_t) { return form; }, options);
      },
      "problem"_a, "materials"_a, "second_stage"_a, "options"_a, long_call());
}

}  // namespace
}  // namespace shadefit::bindings

SHADEFIT_TOPIC(custom) {
  using namespace shadefit;
  using bindings::long_call;
  bindings::bind_tracing(m);
  bindings::bind_fitting(m);
  m.attr("MAX_TEXELS") = lut::kMaxTexels;

  py::class_<search::Options>(m, "SearchOptions")
      .def(py::init<int, int, double, std::uint64_t, std::uint64_t, int,
                    std::optional<expr::Tape>>(),
           "max_ops"_a, "transcendental_price"_a, "seconds"_a, "steps"_a, "seed"_a, "power"_a,
           "start"_a);
  py::class_<search::Search>(m, "Search")
      .def(py::init<fit::Problem, const search::Options&>(), "problem"_a, "options"_a)
      .def("run", &search::Search::run, long_call())
      .def("front", &search::Search::front, long_call())
      .def_property_readonly("steps", &search::Search::steps_taken);

  m.def(
      "with_features_marked",
      [](std::vector<lut::Axis> axes, const expr::Tape& target, double tolerance) {
        lut::mark_features(target, tolerance, axes);
        return axes;
      },
      "axes"_a, "target"_a, "tolerance"_a, long_call());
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
