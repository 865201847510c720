#include "arrays.h"
#include "settings.h"
#include "shadefit/skin/curvature.h"
#include "shadefit/skin/fits.h"
#include "shadefit/skin/medium.h"
#include "shadefit/skin/products.h"
#include "shadefit/skin/separable.h"
#include "shadefit/skin/shaders.h"
#include "shadefit/skin/surface.h"

namespace shadefit::skin {
namespace {

using bindings::Packed;
using bindings::read_span;

template <class T>
std::span<T> write_span(Packed<T>& array) {
  return {array.mutable_data(), static_cast<std::size_t>(array.size())};
}

/// The normals, tensors, welded indices and boundary flags.
using VertexArrays =
    std::tuple<Packed<double>, Packed<double>, Packed<std::uint32_t>, Packed<bool>>;

VertexTensors spans_of(VertexArrays& arrays) {
  return std::apply([](auto&... array) { return VertexTensors{write_span(array)...}; }, arrays);
}

Packed<double> rows_like(const Packed<double>& vertices, py::ssize_t width) {
  return Packed<double>({vertices.size() / 3, width});
}

void bind_meshes(py::module_& m) {
  m.def(
      "complete_frames",
      [](const Packed<double>& vertices, const Packed<std::int64_t>& faces,
         const Packed<double>& normals, const Packed<double>& uvs, bool has_tangents) {
        using bindings::rows_owning;
        FramedMesh framed = bindings::as_long_call([&] {
          return complete_frames({read_span(vertices), read_span(faces)}, read_span(normals),
                                 read_span(uvs), has_tangents);
        });
        return std::tuple(rows_owning<std::int64_t>(std::move(framed.sources), 1),
                          rows_owning<std::int64_t>(std::move(framed.faces), 3),
                          rows_owning<double>(std::move(framed.normals), 3),
                          rows_owning<double>(std::move(framed.tangents), 4));
      },
      "vertices"_a, "faces"_a, "normals"_a, "uvs"_a, "has_tangents"_a);
  m.def(
      "estimate_curvature",
      [](const Packed<double>& vertices, const Packed<std::int64_t>& faces,
         const Packed<double>& normals, int refinements) {
        VertexArrays arrays{rows_like(vertices, 3), rows_like(vertices, 4),
                            Packed<std::uint32_t>(vertices.size() / 3),
                            Packed<bool>(vertices.size() / 3)};
        {
          const bindings::LongCall guard;
          estimate_curvature({read_span(vertices), read_span(faces)}, read_span(normals),
                             spans_of(arrays), refinements);
        }
        return arrays;
      },
      "vertices"_a, "faces"_a, "normals"_a, "refinements"_a);
  m.attr("REFINEMENTS") = kRefinements;
  m.def(
      "scattered_on_mesh",
      [](const Profile& profile, const Packed<double>& vertices, const Packed<std::int64_t>& faces,
         const Packed<double>& normals, const Packed<double>& points,
         const Packed<double>& lights) {
        return bindings::as_long_call([&] {
          return scattered_on_mesh(profile,
                                   {{read_span(vertices), read_span(faces)}, read_span(normals)},
                                   read_span(points), read_span(lights));
        });
      },
      "profile"_a, "vertices"_a, "faces"_a, "normals"_a, "points"_a, "lights"_a);
  m.def(
      "mean_normals",
      [](const Profile& profile, const Packed<double>& vertices, const Packed<std::int64_t>& faces,
         const Packed<double>& normals, const Packed<double>& points) {
        return bindings::as_long_call([&] {
          return mean_normals(profile,
                              {{read_span(vertices), read_span(faces)}, read_span(normals)},
                              read_span(points));
        });
      },
      "profile"_a, "vertices"_a, "faces"_a, "normals"_a, "points"_a);
  m.def(
      "clamp_and_blur",
      [](const Packed<double>& vertices, const Packed<std::int64_t>& faces, VertexArrays arrays,
         double sigma) {
        Packed<double> blurred = rows_like(vertices, 4);
        {
          const bindings::LongCall guard;
          clamp_and_blur({read_span(vertices), read_span(faces)}, spans_of(arrays), sigma,
                         write_span(blurred));
        }
        return blurred;
      },
      "vertices"_a, "faces"_a, "arrays"_a, "sigma"_a);
  m.def(
      "tangents_from_uvs",
      [](const Packed<double>& vertices, const Packed<std::int64_t>& faces,
         const Packed<double>& normals, const Packed<double>& uvs) {
        Packed<double> tangents = rows_like(vertices, 4);
        mesh::tangents_from_uvs({read_span(vertices), read_span(faces)}, read_span(normals),
                                read_span(uvs), write_span(tangents));
        return tangents;
      },
      "vertices"_a, "faces"_a, "normals"_a, "uvs"_a);
}

}  // namespace
}  // namespace shadefit::skin

SHADEFIT_TOPIC(skin) {
  using namespace shadefit::skin;
  using shadefit::bindings::long_call;
  py::class_<Profile>(m, "Profile")
      .def_static(
          "gaussians",
          py::overload_cast<const shadefit::Column&, const shadefit::Columns&>(Profile::gaussians),
          "variances"_a, "weights"_a, long_call())
      .def_static("burley", Profile::burley, "d"_a, long_call())
      .def_static("dipole", Profile::dipole, "scattering"_a, "absorption"_a, "eta"_a, long_call())
      .def_static("tabulated", Profile::tabulated, "radii"_a, "values"_a, long_call())
      .def_static("traced", Profile::traced, "colour"_a, "mean_free_path"_a, "ior"_a, long_call())
      .def_property_readonly("channels", [](const Profile& p) { return p.channels().size(); })
      .def_property_readonly("radial_formula", &Profile::radial_formula)
      .def("radial", &Profile::radial, "columns"_a, long_call())
      .def("linear", &Profile::linear, "columns"_a, long_call())
      .def("encircled", &Profile::encircled, "columns"_a, long_call())
      .def("radius_holding", &Profile::radius_holding, "share"_a, "channel"_a);
  py::class_<Gaussians>(m, "Gaussians")
      .def_readonly("variances", &Gaussians::variances)
      .def_readonly("weights", &Gaussians::weights);

  shadefit::bindings::declare<Settings>(m, "settings");
  shadefit::bindings::declare<ShadowTable>(m, "shadow_settings");
  m.def("products", products, "settings"_a, long_call());
  m.def("deon_luebke", deon_luebke);
  m.def("shader_formulas", shader_formulas);
  m.def("mesh_formulas", mesh_formulas);
  m.def("diffuse", diffuse, "profile"_a, "columns"_a, long_call());
  m.def("diffuse_from_radial", diffuse_from_radial, "profile"_a, "columns"_a, long_call());
  m.def("ambient", ambient, "profile"_a, "columns"_a, long_call());
  m.def("shadow", shadow, "profile"_a, "penumbra"_a, "columns"_a, long_call());
  m.def(
      "diffuse_lut",
      [](const Profile& profile, const Settings& s) {
        return diffuse_lut(profile, s.size[0], s.size[1], s.max_curvature, s.layout);
      },
      "profile"_a, "settings"_a, long_call());
  m.def("ambient_lut", ambient_lut, "profile"_a, "rows"_a, "max_curvature"_a, long_call());
  m.def("shadow_lut", shadow_lut, "profile"_a, "table"_a, long_call());
  m.def("fit_diffuse", fit_diffuse, "profile"_a, "max_curvature"_a, long_call());
  m.def("combine_diffuse_fits", combine_diffuse_fits, "name"_a, "channels"_a);
  m.def("fit_spherical_gaussian", fit_spherical_gaussian, "profile"_a, "channel"_a,
        "max_curvature"_a, long_call());
  m.def("fit_gaussians", fit_gaussians, "profile"_a, "count"_a, long_call());
  py::class_<SeparableKernel>(m, "SeparableKernel")
      .def_readonly("offsets", &SeparableKernel::offsets)
      .def_readonly("weights", &SeparableKernel::weights)
      .def_readonly("pixel", &SeparableKernel::pixel)
      .def_readonly("max_error", &SeparableKernel::max_error)
      .def("formula", &SeparableKernel::formula, "name"_a);
  m.def("separable_kernel", separable_kernel, "profile"_a, "taps"_a, "pixel"_a, long_call());
  m.def("fit_transmittance", fit_transmittance, "profile"_a, "name"_a, long_call());
  m.def("exact_medium_albedo", exact_medium_albedo, "columns"_a, long_call());
  m.def("scattered_light_products", scattered_light_products, "profile"_a, "prefix"_a, long_call());
  m.def("medium_products", medium_products, long_call());
  bind_meshes(m);
}
