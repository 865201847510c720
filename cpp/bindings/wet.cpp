#include "contest.h"
#include "settings.h"
#include "shadefit/wet/coat.h"
#include "shadefit/wet/products.h"

SHADEFIT_TOPIC(wet) {
  using namespace shadefit::wet;
  using shadefit::bindings::long_call;
  py::enum_<Model>(m, "Model").value("film", Model::film).value("porous", Model::porous);
  shadefit::bindings::declare<Liquid>(m, "liquid_settings");
  m.def("products", products, "liquid"_a, long_call());
  m.def("wetting_products", wetting_products, "liquid"_a, long_call());
  m.def("coat_products", coat_products, "ior"_a, long_call());
  m.def("shader_formulas", shader_formulas);
  m.def("reference_formulas", reference_formulas);
  m.def("film_constants", film_constants, "columns"_a, long_call());
  m.def("film_shares", film_shares, "columns"_a, long_call());
  m.def("fit_albedo", fit_albedo, "model"_a, "ops"_a, "liquid"_a, long_call());
  m.def("fit_measurements", fit_measurements, "model"_a, "dry"_a, "wet"_a, "absorption"_a,
        "liquid"_a, long_call());
  m.def(
      "distance_to_dry",
      [](const shadefit::bindings::Packed<bool>& is_wet) {
        py::array_t<double> distances({is_wet.shape(0), is_wet.shape(1)});
        const auto count = static_cast<std::size_t>(distances.size());
        distance_to_dry({is_wet.data(), count}, is_wet.shape(1), {distances.mutable_data(), count});
        return distances;
      },
      "is_wet"_a);
}
