#include "arrays.h"
#include "shadefit/mesh/text.h"
#include "shadefit/mesh/triangulate.h"
#include "shadefit/mesh/winding.h"

SHADEFIT_TOPIC(_mesh) {
  using namespace shadefit::bindings;
  using namespace shadefit::mesh;
  m.attr("MAX_TRIANGLES") = kMaxTriangles;
  py::enum_<Doubt>(m, "Doubt")
      .value("none", Doubt::none)
      .value("open_and_concave", Doubt::open_and_concave)
      .value("normals_point_inwards", Doubt::normals_point_inwards);
  m.def(
      "dissenting_faces",
      [](const Packed<double>& positions, const Packed<std::int64_t>& faces) {
        const Mesh mesh{read_span(positions), read_span(faces)};
        return rows_owning<bool>(as_long_call([&] { return dissenting_faces(mesh); }), 1);
      },
      "positions"_a, "faces"_a);
  m.def(
      "find_winding",
      [](const Packed<double>& positions, const Packed<std::int64_t>& faces,
         const Packed<double>& normals) {
        const Mesh mesh{read_span(positions), read_span(faces)};
        Winding winding = as_long_call([&] { return find_winding(mesh, read_span(normals)); });
        return std::pair(rows_owning<bool>(std::move(winding.is_backward), 1), winding.doubt);
      },
      "positions"_a, "faces"_a, "normals"_a);
  m.def(
      "parse_obj",
      [](const py::bytes& content) {
        const std::string_view text = content;
        Obj obj = as_long_call([&] { return parse_obj(text); });
        std::vector<py::array_t<double>> attributes;
        for (std::size_t i = 0; i < 3; ++i) {
          attributes.push_back(rows_owning<double>(std::move(obj.attributes[i]), kObjWidths[i]));
        }
        attributes.push_back(rows_owning<double>(std::move(obj.colours), 3));
        return std::tuple(attributes, rows_owning<std::int32_t>(std::move(obj.corners), 3),
                          rows_owning<std::int32_t>(std::move(obj.sizes), 1));
      },
      "content"_a);
  m.def(
      "parse_numbers",
      [](const py::bytes& content, std::size_t start) {
        const std::string_view text = content;
        return rows_owning<double>(as_long_call([&] { return parse_numbers(text, start); }), 1);
      },
      "content"_a, "start"_a);
  m.def(
      "split_seams",
      [](const Packed<std::int32_t>& corners, std::size_t positions) {
        const auto count = static_cast<std::size_t>(corners.size() / 3);
        Packed<std::int64_t> vertices(corners.size() / 3);
        const std::span out(vertices.mutable_data(), count);
        const std::span in(reinterpret_cast<const Corner*>(corners.data()), count);
        auto distinct = as_long_call([&] { return split_seams(in, positions, out); });
        return std::pair(rows_owning<std::int32_t>(std::move(distinct), 3), vertices);
      },
      "corners"_a, "positions"_a);
  m.def(
      "triangulate",
      [](const Packed<double>& positions, const Packed<std::int64_t>& vertices,
         const Packed<std::int64_t>& sizes) {
        const auto work = [&] {
          return triangulate(read_span(positions), read_span(vertices), read_span(sizes));
        };
        return rows_owning<std::int64_t>(as_long_call(work), 3);
      },
      "positions"_a, "vertices"_a, "sizes"_a);
}
