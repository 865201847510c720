#include "arrays.h"
#include "shadefit/eval/formula.h"
#include "shadefit/math/colour.h"

namespace shadefit::bindings {
namespace {

texture::Channel channel_of(const py::array& values, double scale, double offset, bool blends) {
  using texture::Sample;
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
      [](const texture::Channels& channels, texture::Size size, texture::Wraps wraps) {
        texture::mip_sizes(size);
        auto out = new_image<Texel>(size, static_cast<int>(channels.size()));
        Texel* texels = out.mutable_data();
        as_long_call([&] { texture::resize(channels, size, wraps, 0, size.height, texels); });
        return out;
      },
      "channels"_a, "size"_a, "wraps"_a);
}

}  // namespace

TextureFields fields_of(texture::Encoded& encoded) {
  std::vector<py::bytes> levels;
  for (std::vector<std::uint8_t>& kept : encoded.levels) {
    const std::vector<std::uint8_t> level = std::move(kept);
    levels.emplace_back(reinterpret_cast<const char*>(level.data()), level.size());
  }
  return {encoded.format.name(), encoded.sizes[0].width, encoded.sizes[0].height, levels};
}

texture::BlockEncoder encoder_of(const std::optional<py::function>& encode) {
  if (!encode) {
    return {};
  }
  return [&function = *encode](texture::Packing packing, texture::ImageView<std::uint8_t> texels,
                               std::span<std::uint8_t> blocks) {
    const py::gil_scoped_acquire gil;
    const texture::Size size = texture::size_of(texels);
    const auto borrowed = array_owning(nullptr, texels.data_handle(), {size.height, size.width, 4});
    const py::bytes encoded = function(packing == texture::Packing::bc1 ? 1 : 7, borrowed);
    std::ranges::copy(std::string_view(encoded).substr(0, blocks.size()), blocks.begin());
  };
}

}  // namespace shadefit::bindings

// The underscore gets these classes bound before the topics that use them.
SHADEFIT_TOPIC(_texture) {
  using namespace shadefit;
  using namespace shadefit::bindings;
  using namespace shadefit::texture;
  py::enum_<Wrap>(m, "Wrap").value("repeat", Wrap::repeat).value("clamp", Wrap::clamp);
  py::enum_<Packing>(m, "Packing")
      .value("bc1", Packing::bc1)
      .value("bc4", Packing::bc4)
      .value("bc5", Packing::bc5)
      .value("bc7", Packing::bc7);
  py::class_<Size>(m, "Size")
      .def(py::init<int, int>(), "width"_a, "height"_a)
      .def_readonly("width", &Size::width)
      .def_readonly("height", &Size::height);
  py::class_<Wraps>(m, "Wraps").def(py::init<Wrap, Wrap>(), "u"_a, "v"_a);
  py::class_<Channel>(m, "Channel")
      .def(py::init(&channel_of), "values"_a, "scale"_a, "offset"_a, "blends"_a)
      .def_readonly("size", &Channel::size)
      .def("upside_down", [](Channel channel) {
        channel.data += (channel.size.height - 1) * channel.row_stride;
        channel.row_stride *= -1;
        return channel;
      });
  m.attr("MAX_SIDE") = kMaxSide;
  m.def("srgb_formulas", [] {
    return expr::formulas_of({{"value", closed(0, 1)}}, srgb_to_linear<Expr>, linear_to_srgb<Expr>);
  });
  m.def(
      "for_each",
      [](std::size_t count, const py::function& work) {
        const LongCall guard;
        parallel::for_each(count, [&](std::size_t index) {
          const py::gil_scoped_acquire gil;
          work(index);
        });
      },
      "count"_a, "work"_a);
  m.def(
      "encode_blocks",
      [](const Packed<float>& values, Packing packing, const std::optional<py::function>& encode) {
        const int channels = packing == Packing::bc4 ? 1 : 3 - (packing == Packing::bc5 ? 1 : 0);
        const ImageView<const float> view = view_of(values, channels);
        Encoded result({packing, channels}, std::vector{mip_sizes(size_of(view))[0]});
        as_long_call([&] {
          for_strips(size_of(view), [&](Rows rows) {
            store(rows_of(view, rows), result.format, result.strip(0, rows), encoder_of(encode));
          });
        });
        return std::get<3>(fields_of(result))[0];
      },
      "values"_a, "packing"_a, "encode"_a);
  m.def(
      "decode_blocks",
      [](const Packed<std::uint8_t>& bytes, Packing packing, Size size, bool is_signed) {
        const Format format{packing, packing == Packing::bc4 ? 1 : 2};
        if (std::cmp_not_equal(bytes.size(), format.bytes_of(size)) || packing == Packing::bc1) {
          throw py::value_error("the bytes are not the BC4 or BC5 blocks of such an image");
        }
        const Image<std::uint16_t> codes(size, format.channels);
        as_long_call([&] {
          for_strips(size, [&](Rows rows) {
            const Size strip{size.width, rows.count()};
            const auto blocks = read_span(bytes).subspan(format.bytes_of({size.width, rows.first}),
                                                         format.bytes_of(strip));
            resize(channels_of(decode_blocks(blocks, packing, strip, is_signed)), strip, {}, 0,
                   rows.count(), &codes[rows.first, 0, 0]);
          });
        });
        return array_of(codes);
      },
      "bytes"_a, "packing"_a, "size"_a, "is_signed"_a);
  m.def("mip_sizes", mip_sizes, "top"_a);
  def_resize<float>(m, "resize");
  def_resize<std::uint8_t>(m, "resize_to_uint8");
}
