#include "contest.h"
#include "settings.h"
#include "shadefit/effects/horizon.h"
#include "shadefit/effects/products.h"
#include "shadefit/effects/textures.h"
#include "shadefit/effects/whole_eye.h"

namespace shadefit::effects {
namespace {

/// A new float32 array, filled without the GIL.
template <class Fill>
py::array_t<float> filled_image(const std::vector<py::ssize_t>& shape, const Fill& fill) {
  py::array_t<float> image(shape);
  const std::span texels(image.mutable_data(), static_cast<std::size_t>(image.size()));
  {
    const bindings::LongCall guard;
    fill(texels);
  }
  return image;
}

template <class Pattern>
auto as_generator(void (*generate)(std::span<float>, std::size_t, const Pattern&, std::uint64_t)) {
  return [generate](py::ssize_t size, const Pattern& pattern, std::int64_t seed) {
    checked("seed", static_cast<double>(seed), at_least(0));
    checked("size", static_cast<double>(size), closed(8, 16384));
    return filled_image({size, size, 4},
                        [&](std::span<float> out) { generate(out, size, pattern, seed); });
  };
}

using Heights = bindings::Packed<float>;

template <class Shade>
py::array_t<float> shaded_field(const Heights& heights, double texel_size, bool tiles,
                                const Shade& shade) {
  const HeightField field{{heights.data(), static_cast<std::size_t>(heights.size())},
                          static_cast<std::size_t>(heights.shape(1)),
                          texel_size,
                          tiles};
  return filled_image({heights.shape(0), heights.shape(1)},
                      [&](std::span<float> out) { shade(field, out); });
}

}  // namespace
}  // namespace shadefit::effects

SHADEFIT_TOPIC(effects) {
  using namespace shadefit::effects;
  using shadefit::bindings::declare;
  using shadefit::bindings::long_call;
  declare<Settings>(m, "settings");
  declare<Droplet>(m, "droplet_settings");
  declare<Eye>(m, "eye_settings");
  declare<RipplePattern>(m, "ripple_settings");
  declare<StreakPattern>(m, "streak_settings");
  declare<NoisePattern>(m, "noise_settings");
  m.def("products", products, "settings"_a, long_call());
  m.def("shader_formulas", shader_formulas, "parallax_steps"_a, "secants"_a);
  m.def(
      "eye_shading",
      [](const Eye& eye, const shadefit::expr::Formula& ambient) {
        return eye_shading(eye, ambient.function());
      },
      "eye"_a, "ambient"_a);
  m.def("layer_stack", layer_stack, "layers"_a, "wet_surface"_a);
  m.def("axial_droplet_light", axial_droplet_light, "droplet"_a, "columns"_a, long_call());
  py::class_<Caustic>(m, "Caustic")
      .def_static("droplet", Caustic::droplet, "droplet"_a, long_call())
      .def_static("eye", Caustic::eye, "eye"_a, long_call())
      .def("direct", &Caustic::direct, "columns"_a, long_call())
      .def("ambient", &Caustic::ambient, "columns"_a, long_call())
      .def("direct_lut", &Caustic::direct_lut, "size"_a, long_call())
      .def("ambient_lut", &Caustic::ambient_lut, "size"_a, long_call())
      .def("fit_direct", &Caustic::fit_direct, long_call())
      .def("fit_ambient", &Caustic::fit_ambient, long_call());
  m.def("fit_subsurface_offset", fit_subsurface_offset, "ior"_a, long_call());
  m.def("subsurface_offset_of", subsurface_offset_of, "fit"_a);
  m.def("fit_refraction_cone", fit_refraction_cone, "ior"_a, long_call());
  m.def("refraction_cone_lut", refraction_cone_lut, "ior"_a, "size"_a, long_call());

  m.def("ripple_texture", as_generator(ripple_texture), "size"_a, "pattern"_a, "seed"_a);
  m.def("streak_texture", as_generator(streak_texture), "size"_a, "pattern"_a, "seed"_a);
  m.def("noise_texture", as_generator(noise_texture), "size"_a, "pattern"_a, "seed"_a);
  m.def(
      "ambient_occlusion",
      [](const Heights& heights, double texel_size, bool tiles, double radius, int directions) {
        return shaded_field(heights, texel_size, tiles,
                            [&](const HeightField& field, std::span<float> out) {
                              ambient_occlusion(field, radius, directions, out);
                            });
      },
      "heights"_a, "texel_size"_a, "tiles"_a, "radius"_a, "directions"_a);
  m.def(
      "contact_shadow",
      [](const Heights& heights, double texel_size, bool tiles, double x, double y, double z,
         double softness) {
        return shaded_field(heights, texel_size, tiles,
                            [&](const HeightField& field, std::span<float> out) {
                              contact_shadow(field, {x, y, z}, softness, out);
                            });
      },
      "heights"_a, "texel_size"_a, "tiles"_a, "x"_a, "y"_a, "z"_a, "softness"_a);
}
