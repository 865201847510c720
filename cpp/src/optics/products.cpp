#include "shadefit/optics/products.h"

#include <format>

namespace shadefit::optics {
namespace {

void add_material(const Material& material, Products& out) {
  const Columns& spectrum = material.spectrum;
  checked("the columns of a spectrum", static_cast<double>(spectrum.size()), closed(3, 5));
  for (std::size_t channel = 0; channel + 2 < spectrum.size(); ++channel) {
    fit::Contest contest = fit_fresnel({spectrum[0], spectrum[1], spectrum[channel + 2]});
    contest.ours.name = material.name + "_fresnel" +
                        (spectrum.size() > 3 ? std::format("_{}", "rgb"[channel]) : "");
    const double f0 = contest.ours.formula()(Column{1.0})[0];
    out.constants.push_back({contest.ours.name + "_f0", f0});
    out.add(std::move(contest));
  }
}

}  // namespace

Products products(const Settings& settings, const Columns& observer) {
  validated(settings);
  Products out{
      {.name = "optics",
       .summary = "Surface optics: Fresnel, microfacets, diffuse models and thin films. Directions "
                  "point away from the surface, alpha is roughness squared, and indices are "
                  "relative to the outside.",
       .formulas = shader_formulas(),
       .start_with = {"ggx_brdf", "dfg_lut", "multiple_scattering_scale", "eon_diffuse",
                      "fresnel_schlick"},
       .specialised = {
           {"thin_film", "Use it in a spectral renderer: it handles one wavelength at a time."},
           {"phong_d", "Use it to match content that was made for Blinn-Phong."},
           {"ggx_g1_karis", "Use it to match Unreal Engine 4; ggx_g1 is exact."},
           {"fresnel_gaussian", "Use it to match Unreal Engine 4; it imitates fresnel_schlick."}}}};
  for (const auto solve :
       {fit_mean_fresnel, fit_beckmann_g1, fit_dfg_small, fit_dfg_large, fit_burley_albedo}) {
    out.add(solve());
  }
  for (const Material& material : settings.materials) {
    add_material(material, out);
  }
  out.luts = {dfg_lut(settings.dfg_size, settings.dfg_layout),
              mean_ggx_albedo_lut(kMeanAlbedoTexels)};
  for (const Film& film : settings.films) {
    out.luts.emplace_back(thin_film_lut(observer, film)).name = film.name + "_film";
  }
  return out;
}

}  // namespace shadefit::optics
