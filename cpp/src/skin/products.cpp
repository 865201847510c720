#include "shadefit/skin/products.h"

#include <algorithm>
#include <format>

#include "shadefit/skin/fits.h"
#include "shadefit/skin/medium.h"
#include "shadefit/skin/shaders.h"
#include "shadefit/skin/surface.h"

namespace shadefit::skin {
namespace {

void add_kernel(const SeparableKernel& kernel, const std::string& prefix, Products& out) {
  out.header.formulas.push_back(kernel.formula(prefix + "blur"));
  std::string comment =
      "The taps of " + prefix + "blur, from its middle outwards. Offsets are in mm.";
  for (std::size_t tap = kernel.offsets.size() / 2; tap < kernel.offsets.size(); ++tap) {
    const std::string name = std::format("{}tap{}_", prefix, tap - kernel.offsets.size() / 2);
    out.constants.push_back({name + "offset", kernel.offsets[tap], std::exchange(comment, {})});
    for (std::size_t channel = 0; channel < kernel.weights.size(); ++channel) {
      out.constants.push_back({name + "rgba"[channel], kernel.weights[channel][tap]});
    }
  }
}

void add_material(const Material& material, const Settings& settings, Products& out) {
  const Profile profile = material.profile ? *material.profile : Profile::gaussians(deon_luebke());
  const std::string prefix = material.name + "_";
  const double limit = settings.max_curvature;
  for (lut::Lut table :
       {diffuse_lut(profile, settings.size[0], settings.size[1], limit, settings.layout),
        ambient_lut(profile, settings.ambient_size, limit), shadow_lut(profile, settings.shadow)}) {
    table.name = prefix + table.name;
    out.luts.push_back(std::move(table));
  }

  out.append(scattered_light_products(profile, prefix));
  out.header.start_with.push_back(prefix + "transmittance");
  out.header.formulas.push_back(fit_transmittance(profile, prefix + "transmittance"));
  add_kernel(separable_kernel(profile, settings.taps), prefix, out);

  std::vector<fit::Fit> channels = fit_diffuse(profile, limit);
  out.header.start_with.append_range(std::array{prefix + "diffuse_lut", prefix + "diffuse_fit"});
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
       .summary =
           "Skin. For each light, replace saturate(n.l) by a material's scattered_light. Or, after "
           "Penner 2011 and Patry 2020, replace it by the material's diffuse LUT or fit, at the "
           "slope_curvature of the vertex's tensor. Albedo and 1 / pi stay outside.",
       .formulas = shader_formulas()}};
  out.constants = {
      {"max_curvature", settings.max_curvature, "The range of the LUTs and fits, in 1/mm."}};
  for (const Material& material : settings.materials) {
    add_material(material, settings, out);
  }
  out.header.start_with.append_range(std::array{"unpack_curvature", "slope_curvature"});
  out.append(medium_products());
  out.header.specialised = {
      {"directional_curvature",
       "Use it to match Patry 2020. slope_curvature is closer to the truth."},
      {"medium_albedo", "It is for path tracers, which need a medium in place of a profile."}};
  return out;
}

}  // namespace shadefit::skin
