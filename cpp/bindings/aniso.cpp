#include "arrays.h"
#include "shadefit/aniso/encode.h"
#include "shadefit/aniso/filter.h"
#include "shadefit/aniso/orient.h"
#include "shadefit/aniso/score.h"
#include "shadefit/aniso/shaders.h"

namespace shadefit::bindings {
namespace {

using aniso::LevelView;

template <class Real>
py::tuple filter_chain(const aniso::Material& material, aniso::Method method, aniso::Kernel kernel,
                       bool with_top) {
  py::list levels;
  std::vector<LevelView<Real>> views;
  for (const image::Size size : image::mip_sizes(material.size)) {
    views.emplace_back();
    if (with_top || views.size() > 1) {
      auto normal = new_image<Real>(size, 3);
      auto matrix = new_image<Real>(size, 3);
      views.back() = {normal.mutable_data(), matrix.mutable_data()};
      levels.append(py::make_tuple(normal, matrix));
    }
  }
  std::vector<aniso::Repairs> repairs;
  {
    const LongCall guard;
    repairs = aniso::filter_mips<Real>(material, method, kernel, views);
  }
  return py::make_tuple(levels, repairs);
}

/// From rows of (normal, matrix).
aniso::Footprint lobes_in(const Packed<double>& rows) {
  return {reinterpret_cast<const aniso::Lobe<double>*>(rows.data()),
          static_cast<std::size_t>(rows.size() / 6)};
}

}  // namespace
}  // namespace shadefit::bindings

SHADEFIT_TOPIC(aniso) {
  using namespace shadefit;
  using namespace shadefit::aniso;
  using namespace shadefit::bindings;
  py::enum_<Method>(m, "Method")
      .value("fitted", Method::fitted)
      .value("sggx", Method::sggx)
      .value("estimation", Method::estimation)
      .value("lean", Method::lean)
      .value("vmf", Method::vmf)
      .value("box", Method::box);
  py::enum_<Kernel>(m, "Kernel").value("box", Kernel::box).value("tent", Kernel::tent);
  py::enum_<BlockGoal>(m, "BlockGoal")
      .value("lobes", BlockGoal::lobes)
      .value("texels", BlockGoal::texels);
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
      .def_readwrite("coverage", &Material::coverage);

  m.def("shader_formulas", shader_formulas);
  m.def("fit_filter", fit_filter, long_call());
  m.def("filter_constants", [] { return kFilterConstants; });
  m.def("filter_float32", filter_chain<float>, "material"_a, "method"_a, "kernel"_a, "with_top"_a);
  m.def("filter_float64", filter_chain<double>, "material"_a, "method"_a, "kernel"_a, "with_top"_a);
  m.def(
      "top_rows",
      [](const Material& material, int first, int last) {
        auto normal = new_image<float>({material.size.width, last - first}, 3);
        auto matrix = new_image<float>({material.size.width, last - first}, 3);
        {
          const py::gil_scoped_release released;
          top_rows<float>(material, first, last, {normal.mutable_data(), matrix.mutable_data()});
        }
        return std::pair(normal, matrix);
      },
      "material"_a, "first"_a, "last"_a);
  m.def(
      "total_variation",
      [](const Packed<double>& footprint, const std::array<double, 6>& lobe, int samples) {
        const LongCall guard;
        return total_variation(lobes_in(footprint), std::bit_cast<Lobe<double>>(lobe), samples);
      },
      "footprint"_a, "lobe"_a, "samples"_a);
  m.def(
      "choose_codes",
      [](const Packed<float>& matrices) {
        auto texels = new_image<std::uint8_t>(size_of(matrices, 3), 4);
        {
          const py::gil_scoped_release released;
          choose_codes(matrices.data(), matrices.size() / 3, texels.mutable_data());
        }
        return texels;
      },
      "matrices"_a);
  m.def(
      "refine_bc7",
      [](BlockGoal goal, const Packed<float>& values, const Packed<std::uint8_t>& decoded,
         const py::bytes& encoded) {
        std::string blocks = encoded;
        const image::Size size = size_of(values, 3);
        if (size != size_of(decoded, 4) || std::ssize(blocks) != values.size() / 3) {
          throw py::value_error("the blocks do not match the image");
        }
        {
          const py::gil_scoped_release released;
          refine_bc7(goal, values.data(), decoded.data(), size,
                     reinterpret_cast<std::uint8_t*>(blocks.data()));
        }
        return py::bytes(blocks);
      },
      "goal"_a, "values"_a, "decoded"_a, "blocks"_a);
  m.def(
      "orient_axes",
      [](Packed<float> axes) {
        orient_axes(axes.mutable_data(), size_of(axes, 2));
        return axes;
      },
      "axes"_a);
  m.def(
      "follow_guides",
      [](Packed<float> axes, const Packed<float>& guides) {
        const image::Size size = size_of(axes, 2);
        if (size != size_of(guides, 2)) {
          throw py::value_error("the guides do not match the axes");
        }
        {
          const py::gil_scoped_release released;
          follow_guides(axes.mutable_data(), guides.data(), size);
        }
        return axes;
      },
      "axes"_a, "guides"_a);
}
