#include "settings.h"
#include "shadefit/fuzz/products.h"

SHADEFIT_TOPIC(fuzz) {
  using namespace shadefit::fuzz;
  using shadefit::bindings::long_call;
  py::enum_<Phase>(m, "Phase").value("sggx", Phase::sggx).value("schlick", Phase::schlick);
  py::enum_<Form>(m, "Form").value("published", Form::published).value("refined", Form::refined);

  m.def("shader_formulas", shader_formulas);
  m.def("reference_formulas", reference_formulas);
  m.def("schlick_fibre_normalisation", schlick_fibre_normalisation, "columns"_a, long_call());
  m.def("schlick_p_s", schlick_p_s, "columns"_a, long_call());
  m.def("mean_p_s", mean_p_s, "phase"_a, "columns"_a, long_call());

  m.def("ambient_integral", ambient_integral, "phase"_a, "columns"_a, long_call());
  m.def("slab_frame", slab_frame);

  m.def("fit_p_s", fit_p_s, "phase"_a, "shape"_a, "tilt"_a, "form"_a, long_call());
  m.def("fit_p_s_two_stage", fit_p_s_two_stage, "phase"_a, long_call());
  m.def("p_s_coefficient_luts", p_s_coefficient_luts, "phase"_a, "size"_a, long_call());
  m.def("fit_mean_p_s", fit_mean_p_s, long_call());
  m.def("fit_g", fit_g, "max_density"_a, long_call());
  m.def("fit_q", fit_q, "max_density"_a, long_call());
  m.def("fit_schlick_normalisation", fit_schlick_normalisation, long_call());

  py::class_<SharedFits>(m, "SharedFits")
      .def(py::init([](double max_density) {
             const shadefit::bindings::LongCall guard;
             return SharedFits(max_density);
           }),
           "max_density"_a)
      .def(
          "formula",
          [](const SharedFits& shared, std::string_view name) {
            return shadefit::formula_named(shared.formulas, name);
          },
          "name"_a);
  shadefit::bindings::declare<Settings>(m, "settings");
  shadefit::bindings::declare<Material>(m, "material_settings");
  m.def("material_products", material_products, "material"_a, "max_density"_a, long_call());
  m.def("per_pixel_products", per_pixel_products, "max_density"_a, long_call());
  py::enum_<SheenStandard>(m, "SheenStandard")
      .value("gltf", SheenStandard::gltf)
      .value("openpbr", SheenStandard::openpbr);
  py::class_<SheenSettings>(m, "SheenSettings")
      .def_readonly("weight", &SheenSettings::weight)
      .def_readonly("colour", &SheenSettings::colour)
      .def_readonly("roughness", &SheenSettings::roughness)
      .def_readonly("relative_error", &SheenSettings::relative_error);
  m.def("nearest_sheen", nearest_sheen, "material"_a, "albedo"_a, "base_albedo"_a, "standard"_a,
        long_call());
  m.def("products", products, "settings"_a, long_call());
}
