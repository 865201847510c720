#include "contest.h"
#include "settings.h"
#include "shadefit/optics/products.h"

namespace shadefit::optics {

/// A sum over a spectrum, prepared once for many calls.
struct Spectral {
  Target target;
};

}  // namespace shadefit::optics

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
  m.def("reference_formulas", reference_formulas);
  m.def("dfg", dfg, "columns"_a, long_call());
  m.def("mean_ggx_albedo", mean_ggx_albedo, "columns"_a, long_call());
  m.def("burley_albedo", burley_albedo, "columns"_a, long_call());
  py::class_<Spectral>(m, "Spectral")
      .def_static(
          "thin_film",
          [](const Columns& observer) {
            return Spectral{thin_film_colour(observer, shadefit::expr::Arithmetic::fast)};
          },
          "observer"_a)
      .def_static(
          "fresnel", [](const Columns& spectrum) { return Spectral{spectral_fresnel(spectrum)}; },
          "spectrum"_a)
      .def(
          "at", [](const Spectral& sum, const Columns& points) { return sum.target(points); },
          "columns"_a, long_call());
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
