#include "arrays.h"
#include "settings.h"
#include "shadefit/aniso/compile.h"
#include "shadefit/aniso/products.h"
#include "shadefit/aniso/score.h"

namespace shadefit::bindings {
namespace {

using aniso::LevelView;

template <class Real>
std::pair<std::vector<std::pair<Packed<Real>, Packed<Real>>>, aniso::Repairs> filter_chain(
    const aniso::Material& material, const aniso::Filter& filter) {
  std::vector<std::pair<Packed<Real>, Packed<Real>>> levels;
  std::vector<LevelView<Real>> views;
  for (const texture::Size size : texture::mip_sizes(material.size)) {
    auto& [normal, matrix] =
        levels.emplace_back(new_image<Real>(size, 3), new_image<Real>(size, 3));
    views.push_back({normal.mutable_data(), matrix.mutable_data()});
  }
  const auto repairs = as_long_call(
      [&] { return aniso::filter_mips<Real>(material, filter.method, filter.kernel, views); });
  return {levels, repairs[0]};
}

/// From rows of (normal, matrix).
std::vector<aniso::Lobe<double>> lobes_in(const Packed<double>& rows) {
  const auto* first = reinterpret_cast<const aniso::Lobe<double>*>(rows.data());
  return {first, first + rows.size() / 6};
}

void bind_lobe_reports(py::module_& m) {
  using aniso::Compiled, aniso::Error, aniso::FilterScore, aniso::LevelReport;
  py::class_<Error>(m, "Error").def_readonly("rms", &Error::rms).def_readonly("max", &Error::max);
  py::class_<LevelReport>(m, "LevelReport")
      .def_readonly("size", &LevelReport::size)
      .def_readonly("normal_degrees", &LevelReport::normal_degrees)
      .def_readonly("alpha_t", &LevelReport::alpha_t)
      .def_readonly("alpha_b", &LevelReport::alpha_b)
      .def_readonly("repaired", &LevelReport::repaired);
  py::class_<FilterScore>(m, "FilterScore")
      .def_readonly("level", &FilterScore::level)
      .def_readonly("filtered", &FilterScore::filtered)
      .def_readonly("stored", &FilterScore::stored);
  py::class_<Compiled>(m, "Compiled")
      .def("take_textures",
           [](Compiled& compiled) {
             std::vector<std::pair<std::string, TextureFields>> textures;
             for (auto& [role, encoded] : compiled.textures) {
               textures.emplace_back(role, fields_of(encoded));
             }
             return textures;
           })
      .def_readonly("levels", &Compiled::levels)
      .def_readonly("green_is_down", &Compiled::green_is_down)
      .def_readonly("isotropic", &Compiled::isotropic)
      .def_readonly("widened_for_alpha", &Compiled::widened_for_alpha)
      .def_readonly("score", &Compiled::score);
}

}  // namespace
}  // namespace shadefit::bindings

SHADEFIT_TOPIC(aniso) {
  using namespace shadefit;
  using namespace shadefit::aniso;
  using namespace shadefit::bindings;
  declare<Filter>(m, "filter_settings");
  declare<Encoding>(m, "encoding_settings");
  py::class_<Repairs>(m, "Repairs")
      .def_readonly("not_finite", &Repairs::not_finite)
      .def_readonly("normals", &Repairs::normals)
      .def_readonly("roughness", &Repairs::roughness)
      .def_readonly("directions", &Repairs::directions)
      .def_readonly("clamped", &Repairs::clamped);
  py::class_<Material>(m, "Material")
      .def(py::init<>())
      .def_readwrite("size", &Material::size)
      .def_readwrite("wraps", &Material::wraps)
      .def_readwrite("normal_x", &Material::normal_x)
      .def_readwrite("normal_y", &Material::normal_y)
      .def_readwrite("normal_z", &Material::normal_z)
      .def_readwrite("roughness", &Material::roughness)
      .def_readwrite("roughness_b", &Material::roughness_b)
      .def_readwrite("is_alpha", &Material::is_alpha)
      .def_readwrite("strength", &Material::strength)
      .def_readwrite("direction_x", &Material::direction_x)
      .def_readwrite("direction_y", &Material::direction_y)
      .def_readwrite("angle", &Material::angle)
      .def_readwrite("coverage", &Material::coverage)
      .def_readwrite("metallic", &Material::metallic);
  bind_lobe_reports(m);

  m.def("products", products);
  m.def("fit_filter", fit_filter, long_call());
  m.def("filter_constants", [] { return kFilterConstants; });
  m.def("filter_float32", filter_chain<float>, "material"_a, "filter"_a);
  m.def("filter_float64", filter_chain<double>, "material"_a, "filter"_a);
  m.def(
      "mean_total_variation",
      [](const std::vector<Packed<double>>& footprints, const Packed<double>& lobes, int samples) {
        std::vector<std::vector<Lobe<double>>> all(footprints.size());
        std::ranges::transform(footprints, all.begin(), lobes_in);
        const auto filtered = lobes_in(lobes);
        return as_long_call([&] { return mean_total_variation(all, filtered, samples); });
      },
      "footprints"_a, "lobes"_a, "samples"_a);
  m.def(
      "compile",
      [](const Material& material, const Encoding& encoding, const Filter& filter,
         const std::optional<py::function>& encode) {
        return as_long_call(
            [&] { return compile(material, encoding, filter, encoder_of(encode)); });
      },
      "material"_a, "encoding"_a, "filter"_a, "encode"_a);
  m.def(
      "encode_mips",
      [](const std::vector<std::pair<Packed<float>, Packed<float>>>& levels,
         const Encoding& encoding, const std::optional<py::function>& encode) {
        std::vector<LobeImages> views;
        views.reserve(levels.size());
        for (const auto& [normal, matrix] : levels) {
          views.push_back({view_of(normal, 3), view_of(matrix, 3)});
        }
        return as_long_call([&] { return encode_mips(views, encoding, encoder_of(encode)); });
      },
      "levels"_a, "encoding"_a, "encode"_a);
}
