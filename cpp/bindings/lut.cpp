#include "shadefit/lut/lut.h"

#include "common.h"

namespace shadefit::bindings {

void bind_lut(py::module_& m) {
  using lut::Axis;
  using lut::Lut;
  py::class_<Axis> axis(m, "Axis");
  py::enum_<Axis::Layout>(axis, "Layout")
      .value("ends", Axis::Layout::ends)
      .value("centres", Axis::Layout::centres);
  axis.def(py::init<std::string, double, double, std::size_t, double, double, Axis::Layout>(),
           "name"_a, "low"_a, "high"_a, "size"_a, "warp"_a, "pivot"_a, "layout"_a)
      .def_readonly("name", &Axis::name)
      .def_readonly("low", &Axis::low)
      .def_readonly("high", &Axis::high)
      .def_readonly("size", &Axis::size)
      .def_readonly("warp", &Axis::warp)
      .def_readonly("pivot", &Axis::pivot)
      .def_readonly("layout", &Axis::layout)
      .def_readwrite("marks", &Axis::marks)
      .def("values", &Axis::values);
  py::enum_<lut::Texel>(m, "Texel")
      .value("float32", lut::Texel::float32)
      .value("float16", lut::Texel::float16)
      .value("unorm16", lut::Texel::unorm16)
      .value("unorm8", lut::Texel::unorm8);
  py::class_<lut::Error>(m, "LutError")
      .def(py::init<double, double>(), "max"_a, "rms"_a)
      .def_readonly("max", &lut::Error::max)
      .def_readonly("rms", &lut::Error::rms);
  py::class_<Lut>(m, "Lut")
      .def(py::init([](std::string name, expr::About about, std::vector<Axis> axes,
                       std::size_t channels, Column data, Column scale, Column offset) {
             return Lut{std::move(name), std::move(about), std::move(axes),   channels,
                        std::move(data), std::move(scale), std::move(offset), nullptr};
           }),
           "name"_a, "about"_a, "axes"_a, "channels"_a, "data"_a, "scale"_a, "offset"_a)
      .def_readonly("name", &Lut::name)
      .def(
          "renamed",
          [](Lut table, std::string name) {
            table.name = std::move(name);
            return table;
          },
          "name"_a)
      .def_readonly("about", &Lut::about)
      .def_readonly("axes", &Lut::axes)
      .def_readonly("channels", &Lut::channels)
      .def_property_readonly("data",
                             [](const py::object& self) {
                               const Column& data = self.cast<const Lut&>().data;
                               return py::array_t<double>(std::ssize(data), data.data(), self);
                             })
      .def_readonly("scale", &Lut::scale)
      .def_readonly("offset", &Lut::offset)
      .def_readwrite("width_first", &Lut::width_first)
      .def_readwrite("errors", &Lut::errors)
      .def("stored_as", &Lut::stored_as)
      .def(
          "with_texel",
          [](Lut table, lut::Texel texel) {
            table.texel = texel;
            return table;
          },
          "texel"_a)
      .def("normalised", &Lut::normalised)
      .def("measure", &Lut::measure, long_call())
      .def("sampler_error", &Lut::sampler_error)
      .def("lookup", &Lut::lookup);
}

}  // namespace shadefit::bindings
