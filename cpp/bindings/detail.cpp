#include "arrays.h"
#include "shadefit/detail/compile.h"

SHADEFIT_TOPIC(detail) {
  using namespace shadefit;
  using namespace shadefit::bindings;
  using namespace shadefit::detail_maps;
  py::enum_<Operator>(m, "Operator")
      .value("smooth", Operator::smooth)
      .value("overlay", Operator::overlay)
      .value("none", Operator::none);
  py::enum_<Kind>(m, "Kind")
      .value("colour", Kind::colour)
      .value("normal", Kind::normal)
      .value("anisotropy", Kind::anisotropy);
  py::class_<Placement>(m, "Placement")
      .def(py::init<std::array<double, 2>, double, std::array<double, 2>>(), "tiling"_a,
           "rotation"_a, "offset"_a);
  py::class_<Layer>(m, "Layer")
      .def(py::init<Placement, std::array<double, 3>>(), "placement"_a, "hsv"_a);
  m.def("shader_formulas", shader_formulas);
  m.def("material_formulas", material_formulas, "kind"_a, "op"_a, "beta"_a, "decodes_srgb"_a,
        "green_is_down"_a, "layers"_a);
  m.def(
      "sample_rows",
      [](const std::vector<Packed<std::uint8_t>>& levels, bool is_srgb, image::Wraps wraps,
         const Placement& placement, image::Size size, int first, int last) {
        Mips mips{size_of(levels.at(0), 4), {}, is_srgb, wraps};
        image::Size expected = mips.size;
        for (const auto& level : levels) {
          if (size_of(level, 4) != std::exchange(expected, expected.halved())) {
            throw py::value_error("the levels are not a mip chain");
          }
          mips.levels.push_back(level.data());
        }
        auto rgb = new_image<float>({size.width, last - first}, 3);
        {
          const py::gil_scoped_release released;
          sample_rows(mips, placement, size, first, last, rgb.mutable_data());
        }
        return rgb;
      },
      "levels"_a, "is_srgb"_a, "wraps"_a, "placement"_a, "size"_a, "first"_a, "last"_a);
  m.def(
      "solve_magnified",
      [](Operator op, const image::Channel& t, const image::Channel& d, image::Wraps wraps,
         Packed<float> s) {
        const image::Size size = size_of(s, 1);
        if (size.width > t.size.width || size.height > t.size.height) {
          throw py::value_error("the synthesised map is larger than the target");
        }
        {
          const LongCall guard;
          solve_magnified(op, t, d, wraps, size, s.mutable_data());
        }
        return s;
      },
      "op"_a, "t"_a, "d"_a, "wraps"_a, "s"_a);
  m.def(
      "refine_bc1",
      [](Operator op, bool is_srgb, const Packed<float>& t, const Packed<float>& d,
         const py::bytes& encoded) {
        std::string blocks = encoded;
        const image::Size size = size_of(t, 3);
        if (size != size_of(d, 3) || std::ssize(blocks) != t.size() / 6) {
          throw py::value_error("the blocks do not match the image");
        }
        {
          const py::gil_scoped_release released;
          refine_bc1(op, is_srgb, t.data(), d.data(), size,
                     reinterpret_cast<std::uint8_t*>(blocks.data()));
        }
        return py::bytes(blocks);
      },
      "op"_a, "is_srgb"_a, "t"_a, "d"_a, "blocks"_a);
}
