// Loops that the compiler vectorises once it knows their strides.
#include <cstdint>
#include <limits>
#include <type_traits>

#include "simd/batch.h"
#include "texture/row_kernels.h"

namespace shadefit::texture {
namespace {

template <class Body>
void with_known_stride(std::ptrdiff_t stride, const Body& body) {
  switch (stride) {
    case 1:
      return body(std::integral_constant<std::ptrdiff_t, 1>{});
    case 2:
      return body(std::integral_constant<std::ptrdiff_t, 2>{});
    case 3:
      return body(std::integral_constant<std::ptrdiff_t, 3>{});
    case 4:
      return body(std::integral_constant<std::ptrdiff_t, 4>{});
    default:
      return body(stride);
  }
}

template <class Stored, class Real>
void load_typed(const Channel& channel, int y, double weight, bool adds, Real* __restrict row) {
  const auto* __restrict from =
      reinterpret_cast<const Stored*>(channel.data + y * channel.row_stride);
  const auto scale = static_cast<Real>(channel.scale * weight);
  const auto offset = static_cast<Real>(channel.offset * weight);
  const std::ptrdiff_t width = channel.size.width;
  with_known_stride(channel.column_stride / std::ptrdiff_t{sizeof(Stored)}, [&](auto stride) {
    for (std::ptrdiff_t x = 0; x < width; ++x) {
      const Real value = static_cast<Real>(from[x * stride]) * scale + offset;
      row[x] = adds ? row[x] + value : value;
    }
  });
}

template <class Real, class Stored, class Convert>
void interleave_as(const Real* __restrict rows, std::size_t pitch, std::size_t channels,
                   std::size_t count, Stored* __restrict texels, const Convert& convert) {
  with_known_stride(static_cast<std::ptrdiff_t>(channels), [&](auto stride) {
    for (std::size_t i = 0; i < count; ++i) {
      for (std::ptrdiff_t channel = 0; channel < stride; ++channel) {
        texels[i * stride + channel] = convert(rows[channel * pitch + i]);
      }
    }
  });
}

}  // namespace

template <simd::Isa, class Real>
SHADEFIT_KERNEL void load_row(const Channel& channel, int y, double weight, bool adds, Real* row) {
  switch (channel.sample) {
    case Sample::uint8:
      return load_typed<std::uint8_t>(channel, y, weight, adds, row);
    case Sample::uint16:
      return load_typed<std::uint16_t>(channel, y, weight, adds, row);
    case Sample::float32:
      return load_typed<float>(channel, y, weight, adds, row);
    case Sample::float64:
      return load_typed<double>(channel, y, weight, adds, row);
  }
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL void pick(const Real* __restrict from, const int* index, std::size_t count,
                          Real* __restrict to) {
  for (std::size_t i = 0; i < count; ++i) {
    to[i] = index != nullptr ? from[index[i]] : from[2 * i];
  }
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL void apply_taps(const TapsView& taps, const Real* __restrict from,
                                Real* __restrict to) {
  const std::size_t size = taps.size;
  if (taps.halves) {
    for (std::size_t i = 0; i < size; ++i) {
      to[i] = Real(0.5) * (from[2 * i] + from[2 * i + 1]);
    }
    return;
  }
  for (int tap = 0; tap < taps.count; ++tap) {
    const int* index = taps.index + tap * size;
    const double* weight = taps.weight + tap * size;
    for (std::size_t i = 0; i < size; ++i) {
      to[i] = (tap > 0 ? to[i] : Real(0)) + static_cast<Real>(weight[i]) * from[index[i]];
    }
  }
}

template <simd::Isa, class Real>
SHADEFIT_KERNEL void interleave(const Real* __restrict rows, std::size_t pitch,
                                std::size_t channels, std::size_t count, Real* __restrict texels) {
  interleave_as(rows, pitch, channels, count, texels, [](Real value) { return value; });
}

template <simd::Isa, class Code>
SHADEFIT_KERNEL void quantise(const float* __restrict rows, std::size_t pitch, std::size_t channels,
                              std::size_t count, Code* __restrict texels) {
  constexpr float kTop = std::numeric_limits<Code>::max();
  interleave_as(rows, pitch, channels, count, texels, [](float value) {
    const float scaled = value * kTop + 0.5F;
    const float above = scaled > 0.0F ? scaled : 0.0F;
    return static_cast<Code>(static_cast<int>(above < kTop ? above : kTop));
  });
}

template void load_row<simd::kIsa>(const Channel&, int, double, bool, float*);
template void load_row<simd::kIsa>(const Channel&, int, double, bool, double*);
template void pick<simd::kIsa>(const float*, const int*, std::size_t, float*);
template void pick<simd::kIsa>(const double*, const int*, std::size_t, double*);
template void apply_taps<simd::kIsa>(const TapsView&, const float*, float*);
template void apply_taps<simd::kIsa>(const TapsView&, const double*, double*);
template void interleave<simd::kIsa>(const float*, std::size_t, std::size_t, std::size_t, float*);
template void interleave<simd::kIsa>(const double*, std::size_t, std::size_t, std::size_t, double*);
template void quantise<simd::kIsa>(const float*, std::size_t, std::size_t, std::size_t,
                                   std::uint8_t*);
template void quantise<simd::kIsa>(const float*, std::size_t, std::size_t, std::size_t,
                                   std::uint16_t*);

}  // namespace shadefit::texture
