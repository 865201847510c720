#include "shadefit/fuzz/products.h"

#include <set>

namespace shadefit::fuzz {

Products products(const Settings& settings) {
  // The talk's materials share one fit of G, so its range must hold them all.
  double max_density = validated(settings).max_density;
  for (const Material& material : settings.materials) {
    if (material.energy == Energy::published || material.ambient == Ambient::published) {
      max_density = min(max(max_density, material.density), kMaxDensities.high);
    }
  }
  const SharedFits shared(max_density);
  Products out{
      {.name = "fuzz",
       .summary = "Fuzz, or sheen: a layer of fibres over a base, after Patry 2020, Samurai "
                  "Shading in Ghost of Tsushima. "
                  "Directions point away from the surface: n is the layer's normal, t the fibre, u "
                  "points to the light and v to the viewer.",
       .formulas = shader_formulas()},
      {shared.g, shared.q, shared.mean_p_s, shared.schlick_normalisation}};
  out.header.formulas.append_range(shared.formulas);
  for (const Phase phase : std::set(std::from_range, settings.tables)) {
    const std::string two_stage = out.add(fit_p_s_two_stage(phase))->name;
    out.header.specialised[two_stage] =
        "Use it only where its last two inputs are constants, which the compiler folds away. "
        "Otherwise it costs more than the exact p_s.";
    out.luts.append_range(p_s_coefficient_luts(phase, settings.lut_size));
  }
  for (const Material& material : settings.materials) {
    out.append(material_products(material, max_density));
  }
  out.append(per_pixel_products(settings.max_density));
  out.header.start_with.emplace_back("mean_radiance");
  for (const char* name : {"direct_light", "ambient_light", "brdf"}) {
    out.header.specialised[name] =
        "Use it to match Patry 2020. That model loses energy, and the sheen functions do not.";
  }
  out.header.specialised["charlie_sheen"] = "Use it to match glTF's sheen.";
  return out;
}

}  // namespace shadefit::fuzz
