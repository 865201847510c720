// Images on their way between NumPy and C++.
#pragma once

#include "common.h"
#include "shadefit/image/channel.h"

namespace shadefit::bindings {

/// Of a (height, width, channels) array.
inline image::Size size_of(const py::array& texels, py::ssize_t channels) {
  if (texels.ndim() != 3 || texels.shape(2) != channels) {
    throw py::value_error("an image must be shaped (height, width, " + std::to_string(channels) +
                          ")");
  }
  return {static_cast<int>(texels.shape(1)), static_cast<int>(texels.shape(0))};
}

template <class Value>
Packed<Value> new_image(image::Size size, int channels) {
  return Packed<Value>({size.height, size.width, channels});
}

}  // namespace shadefit::bindings
