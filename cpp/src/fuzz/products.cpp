#include "shadefit/fuzz/products.h"

#include <set>

namespace shadefit::fuzz {

Products products(const Settings& settings) {
  const SharedFits shared(validated(settings).max_density);
  Products out{
      {.name = "fuzz",
       .summary = "Anisotropic fuzz, after Patry 2020, Samurai Shading in Ghost of Tsushima. "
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
    out.append(material_products(material, shared));
  }
  return out;
}

}  // namespace shadefit::fuzz
