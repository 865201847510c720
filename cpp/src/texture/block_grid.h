// Images as grids of 4x4 blocks.
#pragma once

#include <algorithm>

#include "shadefit/texture/image.h"

namespace shadefit::texture {

constexpr Size in_whole_blocks(Size size) {
  return {(size.width + 3) / 4 * 4, (size.height + 3) / 4 * 4};
}

/// The top left of the image at this size. Its last row and column repeat where it is too small.
template <class T>
Image<std::remove_const_t<T>> framed(const ImageView<T>& image, Size size) {
  Image<std::remove_const_t<T>> result(size, image.extent(2));
  const std::size_t shared = std::min(image.extent(1), result.extent(1));
  for (std::size_t y = 0; y < result.extent(0); ++y) {
    const T* row = &image[std::min(y, image.extent(0) - 1), 0, 0];
    std::copy_n(row, shared * image.extent(2), &result[y, 0, 0]);
    for (std::size_t x = shared; x < result.extent(1); ++x) {
      std::copy_n(row + (shared - 1) * image.extent(2), image.extent(2), &result[y, x, 0]);
    }
  }
  return result;
}

/// As `framed`, without a copy if the image has that size already.
template <class T>
Image<T> at_size(const Image<T>& image, Size size) {
  return size_of(image) == size ? image : framed(image, size);
}

/// One block of an image whose sides are multiples of 4.
template <class T>
class BlockTexels {
 public:
  BlockTexels(const ImageView<T>& image, std::size_t block)
      : corner_(&image[block / (image.extent(1) / 4) * 4, block % (image.extent(1) / 4) * 4, 0]),
        down_(image.stride(0)),
        across_(image.stride(1)) {}

  /// Texels count along each row in turn.
  T& operator[](int texel, int channel) const {
    return corner_[(texel >> 2) * down_ + (texel & 3) * across_ + channel];
  }

 private:
  T* corner_;
  std::size_t down_;
  std::size_t across_;
};

}  // namespace shadefit::texture
