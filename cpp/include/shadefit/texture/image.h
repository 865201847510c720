// Images in memory: (height, width, channels), packed, with row 0 at the top.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <mdspan>
#include <memory>
#include <span>
#include <type_traits>
#include <vector>

#include "shadefit/texture/channel.h"

namespace shadefit {

constexpr auto names_of(Wrap /*value*/) { return std::array{"clamp", "repeat"}; }

}  // namespace shadefit

namespace shadefit::texture {

template <class T>
using ImageView = std::mdspan<T, std::dextents<std::size_t, 3>>;

using Channels = std::vector<Channel>;

/// The rows from `first` up to, but not including, `last`.
struct Rows {
  int first = 0;
  int last = 0;

  [[nodiscard]] int count() const { return last - first; }
};

/// A view that keeps its texels alive. Copies share them, and they start undefined.
template <class T>
class Image : public ImageView<T> {
 public:
  Image() = default;
  Image(Size size, std::size_t channels)
      : Image(std::make_shared_for_overwrite<T[]>(size.texels() * channels), size, channels) {}

  [[nodiscard]] const std::shared_ptr<T[]>& owner() const { return owner_; }

 private:
  Image(std::shared_ptr<T[]> owner, Size size, std::size_t channels)
      : ImageView<T>(owner.get(), size.height, size.width, channels), owner_(std::move(owner)) {}

  std::shared_ptr<T[]> owner_;
};

template <class T>
Size size_of(const ImageView<T>& image) {
  return {static_cast<int>(image.extent(1)), static_cast<int>(image.extent(0))};
}

template <class T>
std::span<T> values_of(const ImageView<T>& image) {
  return {image.data_handle(), image.size()};
}

template <class T>
ImageView<T> rows_of(const ImageView<T>& image, Rows rows) {
  return ImageView<T>(image.data_handle() + rows.first * image.stride(0), rows.count(),
                      image.extent(1), image.extent(2));
}

/// Each of its channels, borrowed. Integers are read as [0, 1].
template <class T>
Channels channels_of(const ImageView<T>& image) {
  using Value = std::remove_const_t<T>;
  constexpr Sample kCode = sizeof(T) == 1 ? Sample::uint8 : Sample::uint16;
  constexpr Sample kReal = sizeof(T) == 4 ? Sample::float32 : Sample::float64;
  Channels channels;
  for (std::size_t i = 0; i < image.extent(2); ++i) {
    channels.push_back({reinterpret_cast<const std::byte*>(image.data_handle() + i),
                        std::is_integral_v<T> ? kCode : kReal, size_of(image),
                        static_cast<std::ptrdiff_t>(sizeof(T) * image.stride(1)),
                        static_cast<std::ptrdiff_t>(sizeof(T) * image.stride(0)),
                        std::is_integral_v<T> ? 1.0 / std::numeric_limits<Value>::max() : 1.0});
  }
  return channels;
}

/// These keep the image alive.
template <class T>
Channels channels_of(const Image<T>& image) {
  Channels channels = channels_of(static_cast<const ImageView<T>&>(image));
  for (Channel& channel : channels) {
    channel.owner = image.owner();
  }
  return channels;
}

/// Some rows of the channels at another size, as `resize` gives them.
template <class Texel = float>
Image<Texel> resized(const Channels& channels, Size size, Rows rows, Wraps wraps = {}) {
  Image<Texel> image({size.width, rows.count()}, channels.size());
  resize<Texel>(channels, size, wraps, rows.first, rows.last, image.data_handle());
  return image;
}

template <class Texel = float>
Image<Texel> resized(const Channels& channels, Size size) {
  return resized<Texel>(channels, size, {0, size.height});
}

/// Whole rows of 4x4 blocks, few enough to stay in the cache. No thread count changes them.
std::vector<Rows> strips_of(Size size);

/// Calls `work` on each strip, on all threads.
void for_strips(Size size, const std::function<void(Rows)>& work);

}  // namespace shadefit::texture
