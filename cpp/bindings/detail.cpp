#include "arrays.h"
#include "settings.h"
#include "shadefit/detail/products.h"

SHADEFIT_TOPIC(detail) {
  using namespace shadefit;
  using namespace shadefit::bindings;
  using namespace shadefit::detail_maps;
  declare<Settings>(m, "settings");
  py::class_<Placement>(m, "Placement")
      .def_readwrite("tiling", &Placement::tiling)
      .def_readwrite("rotation", &Placement::rotation)
      .def_readwrite("offset", &Placement::offset);
  py::class_<Layer>(m, "Layer")
      .def(py::init<>())
      .def_readwrite("tile", &Layer::tile)
      .def_readwrite("shipped", &Layer::shipped)
      .def_readwrite("mask", &Layer::mask)
      .def_readwrite("placement", &Layer::placement)
      .def_readwrite("hsv", &Layer::hsv);
  py::class_<LevelReport>(m, "LevelReport")
      .def_readonly("size", &LevelReport::size)
      .def_readonly("rmse", &LevelReport::rmse)
      .def_readonly("direct_rmse", &LevelReport::direct_rmse)
      .def_readonly("unreachable", &LevelReport::unreachable)
      .def_property_readonly("picture", [](const LevelReport& r) { return array_of(r.picture); });
  py::class_<Compiled>(m, "Compiled")
      .def("take_synthesised", [](Compiled& c) { return fields_of(c.synthesised); })
      .def(
          "take_tile",
          [](Compiled& c, std::size_t layer) {
            auto& tile = c.tiles.at(layer);
            return tile ? std::optional(fields_of(*tile)) : std::nullopt;
          },
          "layer"_a)
      .def_readonly("levels", &Compiled::levels)
      .def_readonly("direct_bytes", &Compiled::direct_bytes);
  m.def("products", products);
  m.def(
      "material_header",
      [](const std::string& name, const Settings& settings, const std::vector<Layer>& layers,
         bool v_is_up) { return material_header(name, {settings, {}, layers}, v_is_up); },
      "name"_a, "settings"_a, "layers"_a, "v_is_up"_a);
  m.def(
      "compile",
      [](const Settings& settings, const texture::Channels& target,
         const std::vector<Layer>& layers, std::optional<texture::Size> size,
         const std::optional<py::function>& encode) {
        const Material material{settings, target, layers, size};
        return as_long_call([&] { return compile(material, encoder_of(encode)); });
      },
      "settings"_a, "target"_a, "layers"_a, "size"_a, "encode"_a);
}
