#include "contest.h"
#include "settings.h"
#include "shadefit/optics/products.h"

SHADEFIT_TOPIC(optics) {
  using namespace shadefit::optics;
  using shadefit::Columns;
  using shadefit::bindings::long_call;
  shadefit::bindings::declare<Settings>(m, "settings");
  shadefit::bindings::declare<Film>(m, "film_settings");
  m.attr("INDICES") = kIndices;
  m.attr("EXTINCTIONS") = kExtinctions;
  m.attr("MEAN_ALBEDO_TEXELS") = kMeanAlbedoTexels;
  m.def("products", products, "settings"_a, "observer"_a, long_call());
  m.def("shader_formulas", shader_formulas);
  m.def("mean_fresnel", mean_fresnel_of, "columns"_a, long_call());
  m.def("beckmann_g1", beckmann_g1_of, "columns"_a, long_call());
  m.def("dfg", dfg, "columns"_a, long_call());
  m.def("mean_ggx_albedo", mean_ggx_albedo, "columns"_a, long_call());
  m.def("burley_albedo", burley_albedo, "columns"_a, long_call());
  m.def(
      "thin_film_colour",
      [](const Columns& observer, const Columns& points) {
        return thin_film_colour(observer)(points);
      },
      "observer"_a, "columns"_a, long_call());
  m.def(
      "spectral_fresnel",
      [](const Columns& spectrum, const Columns& points) {
        return spectral_fresnel(spectrum)(points);
      },
      "spectrum"_a, "columns"_a, long_call());
  m.def(
      "dfg_lut", [](const Settings& s) { return dfg_lut(s.dfg_size, s.dfg_layout); }, "settings"_a,
      long_call());
  m.def("mean_ggx_albedo_lut", mean_ggx_albedo_lut, "size"_a, long_call());
  m.def("thin_film_lut", thin_film_lut, "observer"_a, "film"_a, long_call());
  m.def("fit_fresnel", fit_fresnel, "spectrum"_a, long_call());
  m.def("fit_mean_fresnel", fit_mean_fresnel, long_call());
  m.def("fit_beckmann_g1", fit_beckmann_g1, long_call());
  m.def("fit_dfg_small", fit_dfg_small, long_call());
  m.def("fit_dfg_large", fit_dfg_large, long_call());
  m.def("fit_burley_albedo", fit_burley_albedo, long_call());
}
