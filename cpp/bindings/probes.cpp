#include "arrays.h"
#include "shadefit/lights/probe.h"

SHADEFIT_TOPIC(probes) {
  using namespace shadefit::lights;
  using namespace shadefit::bindings;
  static constexpr auto environment_of = [](const Packed<float>& texels, bool is_cube) {
    const shadefit::texture::Size size = size_of(texels, 3);
    return Environment{read_span(texels), size.width, size.height, is_cube};
  };
  m.def("face_axes", [] {
    std::vector<std::vector<std::array<double, 3>>> axes(6);
    for (std::size_t i = 0; i < 18; ++i) {
      const auto [x, y, z] = kFaceAxes[i / 3][i % 3];
      axes[i / 3].push_back({x, y, z});
    }
    return axes;
  });
  m.def(
      "prefilter",
      [](const Packed<float>& texels, bool is_cube, const shadefit::lobes::Lobe& lobe, int size,
         int levels, const shadefit::Columns& parameters) {
        const Environment environment = environment_of(texels, is_cube);
        std::vector<py::array_t<float>> chain;
        for (auto& level :
             as_long_call([&] { return prefilter(environment, lobe, size, levels, parameters); })) {
          chain.push_back(rows_owning<float>(std::move(level), 3));
        }
        return chain;
      },
      "texels"_a, "is_cube"_a, "lobe"_a, "size"_a, "levels"_a, "parameters"_a);
  m.def(
      "spherical_harmonics",
      [](const Packed<float>& texels, bool is_cube, int bands) {
        const Environment environment = environment_of(texels, is_cube);
        return as_long_call([&] { return spherical_harmonics(environment, bands); });
      },
      "texels"_a, "is_cube"_a, "bands"_a);
}
