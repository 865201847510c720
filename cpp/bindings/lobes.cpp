#include "contest.h"
#include "shadefit/lobes/check.h"
#include "shadefit/lobes/integrals.h"
#include "shadefit/lobes/models.h"
#include "shadefit/lobes/products.h"

SHADEFIT_TOPIC(lobes) {
  using namespace shadefit::lobes;
  using shadefit::Column;
  using shadefit::Columns;
  using shadefit::bindings::long_call;
  using shadefit::expr::Tape;
  // The last column is the estimated error.
  static constexpr auto with_error = [](Integrals found) {
    found.values.push_back(std::move(found.error));
    return found.values;
  };
  static constexpr auto effort_of = [](double tolerance) {
    return Effort{tolerance, shadefit::expr::Arithmetic::fast};
  };

  m.attr("ACCURACY") = kAccuracy;
  m.attr("TOLERANCE") = Effort{}.tolerance;
  py::class_<Weights>(m, "Weights")
      .def(py::init<>())
      .def(py::init(
               [](Tape tape, bool is_even) { return Weights{brdf_of(std::move(tape)), is_even}; }),
           "tape"_a, "is_even"_a);
  m.def("schlick_weights", schlick_weights);
  m.def("zonal_weights", zonal_weights, "bands"_a, "about_mirror"_a);
  py::class_<Lobe>(m, "Lobe")
      .def(py::init(
               [](std::string name, std::vector<shadefit::fit::Variable> parameters, Tape tape) {
                 return Lobe(std::move(name), std::move(parameters), brdf_of(std::move(tape)));
               }),
           "name"_a, "parameters"_a, "tape"_a)
      .def_property_readonly("name", &Lobe::name)
      .def_property_readonly("parameters", &Lobe::parameters)
      .def_property_readonly("tape", &Lobe::tape)
      .def_property_readonly("channels", &Lobe::channels)
      .def_property_readonly("is_isotropic",
                             [](const Lobe& lobe) { return lobe.traits().isotropic; })
      .def("formula", &Lobe::formula)
      .def(
          "integrate",
          [](const Lobe& lobe, const Columns& x, const Weights& weights, double tolerance) {
            const auto extras = x.begin() + 3 + std::ssize(lobe.parameters());
            shadefit::checked("the number of columns", std::ssize(x),
                              shadefit::at_least(3 + std::ssize(lobe.parameters())));
            const Views views{x[0], {x.begin() + 3, extras}, x[1], x[2], {extras, x.end()}};
            return with_error(integrate(lobe, views, weights, effort_of(tolerance)));
          },
          "columns"_a, "weights"_a, "tolerance"_a, long_call(),
          "The columns are n_dot_v, azimuth, visibility, the parameters and the extras.")
      .def(
          "mean_albedo",
          [](const Lobe& lobe, const Columns& parameters, double tolerance) {
            return with_error(mean_albedo(lobe, parameters, 1, effort_of(tolerance)));
          },
          "columns"_a, "tolerance"_a, long_call())
      .def("albedo_lut", albedo_lut, "size"_a, long_call())
      .def(
          "check",
          [](const Lobe& lobe) {
            const auto [not_finite, negative, non_reciprocal, gain] = check(lobe);
            std::vector<std::pair<Columns, Column>> faults;
            for (const Fault* fault : {&gain, &non_reciprocal, &negative, &not_finite}) {
              faults.emplace_back(fault->inputs, fault->size);
            }
            return faults;
          },
          long_call());
  m.def("products", products, long_call());
  m.def("dielectric_products", dielectric_products, long_call());
  m.def("zeltner_albedo", zeltner_albedo, "columns"_a, long_call());
  m.def("fit_charlie_albedo", fit_charlie_albedo, long_call());
  m.def("fit_zeltner_albedo", fit_zeltner_albedo, long_call());
  m.def("fit_dielectric_albedo", fit_dielectric_albedo, long_call());
  m.def("fit_anisotropic_albedo", fit_anisotropic_albedo, long_call());
  m.def("built_in",
        [] { return std::vector{ggx(), anisotropic_ggx(), rough_dielectric(), charlie()}; });
}
