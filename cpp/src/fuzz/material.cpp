// One material's drop-in functions.
#include <format>

#include "fuzz/sheen_material.h"
#include "shadefit/fuzz/phase.h"

namespace shadefit::fuzz {

Fibres fibres_of(const Material& material, Phase phase) {
  const double spread = saturate(material.spread);
  return {phase, phase == Phase::sggx ? alpha_from_spread(spread) : k_from_spread(spread),
          clamp(material.tilt, 0.0, 0.5 * kPi), max(material.density, 0.0)};
}

expr::About about_material(const Material& material, std::string_view what, std::string_view use,
                           expr::Provenance provenance, std::string source) {
  return {std::format("{} on {}: density {:g}, spread {:g}, tilt {:.3g} degrees. {}", what,
                      material.name, material.density, material.spread, material.tilt * 180.0 / kPi,
                      use),
          provenance, std::move(source)};
}

Products material_products(const Material& material, double max_density) {
  const std::string prefix = validated(material).name + "_";
  Products out{{.name = "fuzz", .summary = "", .formulas = {}}};
  out.header.start_with = {prefix + (material.deferred ? "diffuse" : "direct_light"),
                           prefix + (material.deferred ? "ambient_diffuse" : "ambient_light")};
  out.constants = {{prefix + "density", material.density, "The material " + material.name + "."},
                   {prefix + "alpha", fibres_of(material, Phase::sggx).shape},
                   {prefix + "tilt", material.tilt}};
  if (material.phase == Phase::schlick) {
    const double k = fibres_of(material, Phase::schlick).shape;
    out.constants.push_back({prefix + "k", k});
    out.constants.push_back({prefix + "r", schlick_fibre_normalisation({{k}})[0][0]});
  }

  const bool is_ours = material.energy == Energy::preserving;
  const bool is_ambient_ours = is_ours && material.ambient == Ambient::fitted;
  if (is_ours) {
    add_sheen(material, {true, is_ambient_ours}, out);
  }
  if (!is_ambient_ours) {
    add_talk(material, {!is_ours, true},
             min(max(max_density, material.density), kMaxDensities.high), out);
  }
  if (material.deferred) {
    add_deferred(material, out);
  }
  return out;
}

}  // namespace shadefit::fuzz
