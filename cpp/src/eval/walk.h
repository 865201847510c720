// One input lane in the order of an array call's points.
#pragma once

#include "shadefit/eval/strided.h"

namespace shadefit::expr {

/// The axes that continue each other are merged.
struct Walk {
  struct Axis {
    std::size_t length;
    std::ptrdiff_t stride;
  };

  const std::byte* data;
  Element element;
  std::vector<Axis> axes;

  Walk(const Strided& source, std::span<const std::size_t> shape)
      : data(source.data), element(source.element) {
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      const std::ptrdiff_t stride = source.strides[axis];
      if (!axes.empty() &&
          axes.back().stride == stride * static_cast<std::ptrdiff_t>(shape[axis])) {
        axes.back() = {axes.back().length * shape[axis], stride};
      } else if (shape[axis] > 1) {
        axes.push_back({shape[axis], stride});
      }
    }
    if (axes.empty()) {
      axes.push_back({1, 0});
    }
  }

  /// The bytes from each point to the next, or -1 if they vary.
  [[nodiscard]] std::ptrdiff_t even_stride() const {
    return axes.size() == 1 ? axes[0].stride : -1;
  }

  [[nodiscard]] const std::byte* address(std::size_t index) const {
    const std::byte* at = data;
    for (std::size_t axis = axes.size() - 1; axis > 0; index /= axes[axis--].length) {
      at += static_cast<std::ptrdiff_t>(index % axes[axis].length) * axes[axis].stride;
    }
    return at + static_cast<std::ptrdiff_t>(index) * axes[0].stride;
  }

  [[nodiscard]] double value(std::size_t index) const {
    return visit_element(element, [&]<class T>(T) {
      return static_cast<double>(*reinterpret_cast<const T*>(address(index)));
    });
  }
};

}  // namespace shadefit::expr
