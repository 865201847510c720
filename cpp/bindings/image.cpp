#include "arrays.h"

namespace shadefit::bindings {
namespace {

image::Channel channel_of(const py::array& values, double scale, double offset, bool blends) {
  using image::Sample;
  const std::pair<py::dtype, Sample> samples[] = {{py::dtype::of<std::uint8_t>(), Sample::uint8},
                                                  {py::dtype::of<std::uint16_t>(), Sample::uint16},
                                                  {py::dtype::of<float>(), Sample::float32},
                                                  {py::dtype::of<double>(), Sample::float64}};
  const auto* found = std::ranges::find_if(
      samples, [&](const auto& sample) { return sample.first.equal(values.dtype()); });
  if (found == std::end(samples) || values.ndim() != 2 || values.size() == 0) {
    throw py::value_error("a channel is a 2D array of uint8, uint16, float32 or float64");
  }
  return {static_cast<const std::byte*>(values.data()),
          found->second,
          {static_cast<int>(values.shape(1)), static_cast<int>(values.shape(0))},
          values.strides(1),
          values.strides(0),
          scale,
          offset,
          blends,
          std::make_shared<py::array>(values)};
}

template <class Texel>
void def_resize(py::module_& m, const char* name) {
  m.def(
      name,
      [](const std::vector<image::Channel>& channels, image::Size size, image::Wraps wraps,
         int first, int last) {
        if (first < 0 || last < first || last > size.height || size.width < 1) {
          throw py::value_error("those rows are not in the image");
        }
        auto out = new_image<Texel>({size.width, last - first}, static_cast<int>(channels.size()));
        Texel* texels = out.mutable_data();
        {
          const LongCall guard;
          image::resize(channels, size, wraps, first, last, texels);
        }
        return out;
      },
      "channels"_a, "size"_a, "wraps"_a, "first"_a, "last"_a);
}

}  // namespace
}  // namespace shadefit::bindings

// The underscore gets these classes bound before the topics that use them.
SHADEFIT_TOPIC(_image) {
  using namespace shadefit::bindings;
  using namespace shadefit::image;
  using shadefit::Wrap;
  py::class_<Size>(m, "Size")
      .def(py::init<int, int>(), "width"_a, "height"_a)
      .def_readonly("width", &Size::width)
      .def_readonly("height", &Size::height);
  py::class_<Wraps>(m, "Wraps")
      .def(py::init([](bool repeats_u, bool repeats_v) {
             return Wraps{repeats_u ? Wrap::repeat : Wrap::clamp,
                          repeats_v ? Wrap::repeat : Wrap::clamp};
           }),
           "repeats_u"_a, "repeats_v"_a);
  py::class_<Channel>(m, "Channel")
      .def(py::init(&channel_of), "values"_a, "scale"_a, "offset"_a, "blends"_a)
      .def_readonly("size", &Channel::size);
  m.def("mip_sizes", mip_sizes, "top"_a);
  def_resize<float>(m, "resize");
  def_resize<std::uint8_t>(m, "resize_to_uint8");
  def_resize<std::uint16_t>(m, "resize_to_uint16");
}
