#include "shadefit/products/products.h"

#include "settings.h"
#include "shadefit/lut/embedded.h"

namespace shadefit::bindings {

std::size_t choice_of(std::string_view setting, py::handle name,
                      std::span<const char* const> names) {
  std::string listed;
  for (const auto [index, option] : std::views::enumerate(names)) {
    if (name.equal(py::str(option))) {
      return index;
    }
    listed += std::format("{}{}", listed.empty() ? "" : ", ", option);
  }
  throw std::invalid_argument(
      std::format("{} is {}, but must be one of {}", setting, std::string(py::repr(name)), listed));
}

void bind_products(py::module_& m) {
  using expr::Header;
  py::class_<SettingRule>(m, "SettingRule")
      .def_readonly("range", &SettingRule::range)
      .def_readonly("is_required", &SettingRule::is_required)
      .def_readonly("is_angle", &SettingRule::is_angle);
  py::class_<Header>(m, "Header")
      .def(py::init<std::string, std::string, std::vector<expr::Formula>>(), "name"_a, "summary"_a,
           "formulas"_a)
      .def_readonly("name", &Header::name)
      .def_readonly("summary", &Header::summary)
      .def_property_readonly("formulas", [](const Header& header) { return header.formulas; })
      .def_readonly("start_with", &Header::start_with)
      .def_readonly("specialised", &Header::specialised)
      .def(
          "emit",
          [](const Header& header, std::string_view language, std::string_view prefix,
             const std::vector<lut::Lut>& embedded) {
            const std::vector tables(std::from_range,
                                     embedded | std::views::transform(lut::embedded));
            return expr::emit(header, tables, expr::language_named(language), prefix);
          },
          "language"_a, "prefix"_a = "sf_", "embedded"_a = py::list(), long_call());
  m.attr("MAX_EMBEDDED_TEXELS") = lut::kMaxEmbeddedTexels;
  py::class_<GeneratedTexture>(m, "GeneratedTexture")
      .def_readonly("name", &GeneratedTexture::name)
      .def_property_readonly("texels", [](const GeneratedTexture& texture) {
        const auto side = static_cast<py::ssize_t>(texture.size);
        return py::array_t<float>({side, side, py::ssize_t{4}}, texture.texels.data());
      });
  py::class_<Products>(m, "Products")
      .def(py::init([](Header header, std::vector<fit::Fit> fits) {
             return Products{std::move(header), std::move(fits)};
           }),
           "header"_a, "fits"_a)
      .def_readonly("header", &Products::header)
      .def_readonly("fits", &Products::fits)
      .def_readonly("rivals", &Products::rivals)
      .def_readonly("luts", &Products::luts)
      .def_readonly("constants", &Products::constants)
      .def_readonly("textures", &Products::textures)
      .def(
          "with_luts",
          [](Products products, std::vector<lut::Lut> luts) {
            products.luts = std::move(luts);
            return products;
          },
          "luts"_a)
      .def("formula", &Products::formula, "name"_a, py::return_value_policy::copy)
      .def("half_forms", &Products::half_forms, long_call())
      .def("with_lookups", &Products::with_lookups, long_call())
      .def("constants_header", &Products::constants_header);
}

}  // namespace shadefit::bindings
