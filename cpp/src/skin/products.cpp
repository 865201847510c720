#include "shadefit/skin/products.h"

#include <algorithm>

#include "shadefit/skin/fits.h"
#include "shadefit/skin/shaders.h"

namespace shadefit::skin {
namespace {

void add_material(const Material& material, const Settings& settings, Products& out) {
  const Profile profile = material.profile ? *material.profile : Profile::gaussians(deon_luebke());
  const std::string prefix = material.name + "_";
  const double limit = settings.max_curvature;
  for (lut::Lut table :
       {diffuse_lut(profile, settings.size[0], settings.size[1], limit, settings.layout),
        ambient_lut(profile, settings.ambient_size, limit), shadow_lut(profile, settings.shadow)}) {
    table.name = prefix + table.name;
    out.header.start_with.push_back(table.lookup_name());
    out.luts.push_back(std::move(table));
  }

  std::vector<fit::Fit> channels = fit_diffuse(profile, limit);
  out.header.formulas.push_back(combine_diffuse_fits(prefix + "diffuse_fit", channels));
  for (fit::Fit& fit : channels) {
    fit.name = prefix + fit.name;
  }
  out.rivals.emplace(channels.front().name, fit_spherical_gaussian(profile, 0, limit));
  out.fits.append_range(channels);

  if (Penumbra unfaded = settings.shadow.penumbra; std::exchange(unfaded.fade, 0.0) > 0.0) {
    const Columns leak = shadow(profile, unfaded, {{0.0}, {1.0 / settings.shadow.min_width}});
    out.constants.push_back({prefix + "faded_leak", std::ranges::max(row_of(leak, 0)),
                             "The light that the shadow LUT's fade keeps out of the umbra."});
  }
}

}  // namespace

Products products(const Settings& settings) {
  validated(settings);
  Products out{
      {.name = "skin",
       .summary = "Pre-integrated skin, after Penner 2011 and Patry 2020. For each light, take "
                  "directional_curvature or slope_curvature of the vertex's tensor, and use a "
                  "material's diffuse LUT or fit in place of saturate(n.l). Albedo and 1 / pi stay "
                  "outside.",
       .formulas = shader_formulas(),
       .start_with = {"unpack_curvature", "slope_curvature"}}};
  out.constants = {
      {"max_curvature", settings.max_curvature, "The range of the LUTs and fits, in 1/mm."}};
  for (const Material& material : settings.materials) {
    add_material(material, settings, out);
  }
  return out;
}

}  // namespace shadefit::skin
