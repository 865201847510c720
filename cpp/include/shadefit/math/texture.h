// Texture reads as a GPU does them: linear filtering of the top level.
#pragma once

#include <array>
#include <cstddef>

#include "shadefit/math/vec.h"

namespace shadefit {

enum class Wrap { clamp, repeat };

/// Borrowed texels, laid out as (depth, height, width, channels). Their count fits an int.
struct TextureView {
  const float* texels = nullptr;
  int width = 1;
  int height = 1;
  int depth = 1;
  int channels = 1;
  Wrap wrap = Wrap::clamp;
};

/// A formula's texture argument. Its traced form is in expr/expr.h.
template <class T, int Dimensions>
struct Texture {
  TextureView view;
};

template <class T>
using Texture2D = Texture<T, 2>;
template <class T>
using Texture3D = Texture<T, 3>;

namespace detail {

/// The two texels around a coordinate, and the share of the second.
template <class T>
struct Taps {
  T first, second, share;
};

template <class T>
Taps<T> taps(const T& coordinate, int size, Wrap wrap) {
  const T last(static_cast<double>(size - 1));
  const T unit = wrap == Wrap::repeat ? fract(coordinate) : coordinate;
  // The comparison also turns NaN into a valid index.
  const T position = select(unit > T(0.0), min(unit, 1.0), T(0.0)) * (last + T(1.0)) - T(0.5);
  const T first = floor(position);
  const T second = first + T(1.0);
  const bool repeats = wrap == Wrap::repeat;
  return {select(first < T(0.0), repeats ? last : T(0.0), first),
          select(second > last, repeats ? T(0.0) : last, second), position - first};
}

template <class T>
T fetch(const TextureView& view, const T& x, const T& y, const T& z, int channel) {
  const auto place = [&](auto column, auto row, auto slice) {
    return (static_cast<int>(slice) * view.height + static_cast<int>(row)) * view.width +
           static_cast<int>(column);
  };
  const auto texel = [&](std::ptrdiff_t at) { return view.texels[at * view.channels + channel]; };
  if constexpr (Wrapped<T>) {
    typename T::value_type lanes[3][T::size];
    x.store_unaligned(lanes[0]);
    y.store_unaligned(lanes[1]);
    z.store_unaligned(lanes[2]);
    int places[T::size];
#if defined(__GNUC__)
#pragma GCC unroll 1  // Unrolled, it is not vectorised.
#endif
    for (std::size_t i = 0; i < T::size; ++i) {
      places[i] = place(lanes[0][i], lanes[1][i], lanes[2][i]);
    }
    for (std::size_t i = 0; i < T::size; ++i) {
      lanes[0][i] = texel(places[i]);
    }
    return T::load_unaligned(lanes[0]);
  } else {
    return texel(place(x, y, z));
  }
}

}  // namespace detail

/// One filtered channel. Channels that the texture lacks read as 0, and alpha as 1.
template <class T>
T sample_channel(const TextureView& view, const T& u, const T& v, const T& w, int channel) {
  if (channel >= view.channels) {
    return T(channel == 3 ? 1.0 : 0.0);
  }
  const auto x = detail::taps(u, view.width, view.wrap);
  const auto y = detail::taps(v, view.height, view.wrap);
  const auto slice = [&](const T& z) {
    const auto row = [&](const T& at) {
      return lerp(detail::fetch(view, x.first, at, z, channel),
                  detail::fetch(view, x.second, at, z, channel), x.share);
    };
    return lerp(row(y.first), row(y.second), y.share);
  };
  if (view.depth == 1) {
    return slice(T(0.0));
  }
  const auto z = detail::taps(w, view.depth, view.wrap);
  return lerp(slice(z.first), slice(z.second), z.share);
}

template <class T, int Dimensions>
Vec4<T> sample(const Texture<T, Dimensions>& texture, const Vec<T, Dimensions>& at) {
  if constexpr (Traced<T>) {
    return T::template unpack<Vec4<T>>(sample(T::pack(texture), T::pack(at)));
  } else {
    const auto read = [&](int channel) {
      return sample_channel(texture.view, at.x, at.y, lane<Dimensions - 1>(at), channel);
    };
    return {read(0), read(1), read(2), read(3)};
  }
}

}  // namespace shadefit
