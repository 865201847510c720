#include "shadefit/effects/products.h"

#include "shadefit/effects/textures.h"
#include "shadefit/effects/whole_eye.h"

namespace shadefit::effects {
namespace {

constexpr const char* kConventions =
    " After Brinck and Tang 2020 and Cloward 2017; no formula is Naughty Dog's own. Unit v and l "
    "point away from the surface, z is the normal in tangent space, and textures other than LUTs "
    "repeat.";

template <class Pattern>
GeneratedTexture generated(const std::string& name, const Settings& settings,
                           void (*paint)(std::span<float>, std::size_t, const Pattern&,
                                         std::uint64_t)) {
  const std::size_t size = settings.texture_size;
  GeneratedTexture texture{"effects_" + name, size, std::vector<float>(4 * size * size)};
  paint(texture.texels, size, {}, settings.seed);
  return texture;
}

}  // namespace

std::vector<Products> products(const Settings& settings) {
  validated(settings);
  const auto formulas = shader_formulas(settings.parallax_steps, settings.parallax_secants);
  const auto subject = [&](const std::string& name, const std::string& summary,
                           std::vector<std::string> start_with) {
    return Products{{.name = "effects_" + name,
                     .summary = summary + kConventions,
                     .formulas = formulas.at(name),
                     .start_with = std::move(start_with)}};
  };

  const Caustic drop = Caustic::droplet(settings.droplet);
  const Caustic eye = Caustic::eye(settings.eye);
  Products water = subject("water", "Droplets, rain streaks and ripples.",
                           {"ripple_normal", "rain_on_glass", "droplet_caustic_lookup"});
  water.luts = {drop.direct_lut(settings.lut_size)};
  water.textures = {generated("ripple", settings, ripple_texture),
                    generated("streak", settings, streak_texture)};

  Products eyes = subject(
      "eyes", "The eye: refraction, caustic, limbus, sclera, lids and retro-reflection.",
      {"eye_shading", "iris_position", "light_plane", "eye_caustic_lookup", "eye_ambient_fit"});
  eyes.header.formulas.push_back(eye_shading(settings.eye, eyes.add(eye.fit_ambient())));
  eyes.luts = {eye.direct_lut(settings.lut_size), eye.ambient_lut(settings.lut_size)};

  Products glass = subject(
      "glass", "Rooms behind windows, depth in ice, cut faces of shards, and frosted glass.",
      {"interior_mapping", "subsurface_offset_fit", "shard_edge", "refraction_cone_fit"});
  glass.header.specialised = {
      {"limited_offset", "Use it to match the published look; subsurface_offset_fit is closer."}};
  glass.add(fit_refraction_cone(settings.glass_ior));
  const fit::Contest offset = fit_subsurface_offset(settings.ice_ior);
  glass.add(offset, subsurface_offset_of(offset.ours));
  glass.luts = {refraction_cone_lut(settings.glass_ior, 2 * settings.lut_size)};

  Products surfaces = subject("surfaces", "Flow, atlases, distortion and cloth.",
                              {"flow_phases", "flow_crossfade", "atlas_uv", "cloth"});
  surfaces.textures = {generated("noise", settings, noise_texture)};
  return {water,
          eyes,
          glass,
          subject("relief", "Normals from heights, footprints in snow, and parallax occlusion.",
                  {"parallax_occlusion", "bumped_normal", "normal_from_heights"}),
          surfaces,
          subject("layers", "Height blending, masks, and a stack of layers.",
                  {"height_blend", "add_layer"})};
}

}  // namespace shadefit::effects
