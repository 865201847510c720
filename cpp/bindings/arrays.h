// Images on their way between NumPy and C++.
#pragma once

#include "common.h"
#include "shadefit/texture/blocks.h"

namespace shadefit::bindings {

/// Of a (height, width, channels) array.
inline texture::Size size_of(const py::array& texels, py::ssize_t channels) {
  if (texels.ndim() != 3 || texels.shape(2) != channels) {
    throw py::value_error("an image must be shaped (height, width, " + std::to_string(channels) +
                          ")");
  }
  return {static_cast<int>(texels.shape(1)), static_cast<int>(texels.shape(0))};
}

template <class Value>
Packed<Value> new_image(texture::Size size, int channels) {
  return Packed<Value>({size.height, size.width, channels});
}

template <class Value>
texture::ImageView<const Value> view_of(const Packed<Value>& texels, py::ssize_t channels) {
  const texture::Size size = size_of(texels, channels);
  return texture::ImageView<const Value>(texels.data(), size.height, size.width, channels);
}

/// An array of this shape at `data`, which keeps `owner` alive.
template <class Value, class Owner>
py::array_t<Value> array_owning(Owner owner, const Value* data, std::vector<py::ssize_t> shape) {
  const py::capsule keeper(new Owner(std::move(owner)),
                           [](void* pointer) { delete static_cast<Owner*>(pointer); });
  return py::array_t<Value>(std::move(shape), data, keeper);
}

template <class Value>
py::array_t<Value> array_of(const texture::Image<Value>& image) {
  const texture::Size size = texture::size_of(image);
  return array_owning(image.owner(), image.data_handle(),
                      {size.height, size.width, static_cast<py::ssize_t>(image.extent(2))});
}

/// An array of `width` columns that takes over the vector.
template <class Value, class Item>
py::array_t<Value> rows_owning(std::vector<Item>&& items, py::ssize_t width) {
  const auto rows = static_cast<py::ssize_t>(items.size() * sizeof(Item) / sizeof(Value)) / width;
  const auto* data = reinterpret_cast<const Value*>(items.data());
  return array_owning(std::move(items), data, {rows, width});
}

template <class Work>
auto as_long_call(const Work& work) {
  const LongCall guard;
  return work();
}

/// The format's name, the width, the height and the levels: a Texture's fields in Python.
using TextureFields = std::tuple<std::string, int, int, std::vector<py::bytes>>;

/// It frees each level as it goes.
TextureFields fields_of(texture::Encoded& encoded);

/// A Python function of (n, RGBA8 texels) that returns BCn blocks, and for BC7 overwrites the
/// texels with what they decode to. It must outlive the result.
texture::BlockEncoder encoder_of(const std::optional<py::function>& encode);

}  // namespace shadefit::bindings
