#include "shadefit/texture/channel.h"

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "shadefit/math/range.h"
#include "shadefit/parallel/parallel.h"
#include "texture/row_kernels.h"

namespace shadefit::texture {
namespace {

Taps resampling_taps(int from, int to, Wrap wrap, bool blends) {
  if (!blends || from == 1) {
    return nearest_taps(from, to);
  }
  return from >= to ? box_taps(from, to) : tent_taps(from, to, wrap);
}

}  // namespace

std::vector<Size> mip_sizes(Size top) {
  checked("the width", top.width, closed(1, kMaxSide));
  checked("the height", top.height, closed(1, kMaxSide));
  std::vector<Size> sizes{top};
  while (sizes.back() != Size{1, 1}) {
    sizes.push_back(sizes.back().halved());
  }
  return sizes;
}

Channel constant_channel(double value) {
  static constexpr std::byte kZero{};
  return {.data = &kZero, .sample = Sample::uint8, .offset = value};
}

Resampled::Resampled(Channel channel, Size size, Wraps wraps)
    : channel_(std::move(channel)), size_(size) {
  if (channel_.size != size && !is_constant()) {
    across_ = resampling_taps(channel_.size.width, size.width, wraps.u, channel_.blends);
    down_ = resampling_taps(channel_.size.height, size.height, wraps.v, channel_.blends);
  }
}

template <class Real>
void Resampled::read(int y, Real* row, std::vector<Real>& scratch) const {
  const auto load = SHADEFIT_DISPATCH(load_row, Real);
  if (is_constant()) {
    load(channel_, 0, 1.0, false, row);
    std::fill_n(row + 1, size_.width - 1, row[0]);
  } else if (channel_.size == size_) {
    load(channel_, y, 1.0, false, row);
  } else {
    scratch.resize(std::max<std::size_t>(scratch.size(), channel_.size.width));
    for (int tap = 0; tap < down_.count; ++tap) {
      const std::size_t at = down_.at(tap, y);
      load(channel_, down_.index[at], down_.weight[at], tap > 0, scratch.data());
    }
    SHADEFIT_DISPATCH(apply_taps, Real)(view_of(across_), scratch.data(), row);
  }
}

template void Resampled::read(int, float*, std::vector<float>&) const;
template void Resampled::read(int, double*, std::vector<double>&) const;

template <class Texel>
void resize(std::span<const Channel> channels, Size size, Wraps wraps, int first, int last,
            Texel* out) {
  std::vector<Resampled> sources;
  for (const Channel& channel : channels) {
    sources.emplace_back(channel, size, wraps);
  }
  const auto store = [] {
    if constexpr (std::is_integral_v<Texel>) {
      return SHADEFIT_DISPATCH(quantise, Texel);
    } else {
      return SHADEFIT_DISPATCH(interleave, Texel);
    }
  }();
  const std::size_t width = size.width;
  parallel::for_chunks(last - first, 65536 / width + 1, [&](std::size_t begin, std::size_t end) {
    std::vector<float> rows(width * sources.size());
    std::vector<float> scratch;
    for (std::size_t y = begin; y < end; ++y) {
      for (std::size_t channel = 0; channel < sources.size(); ++channel) {
        sources[channel].read(first + static_cast<int>(y), &rows[channel * width], scratch);
      }
      store(rows.data(), width, sources.size(), width, out + y * rows.size());
    }
  });
}

template void resize(std::span<const Channel>, Size, Wraps, int, int, float*);
template void resize(std::span<const Channel>, Size, Wraps, int, int, std::uint8_t*);
template void resize(std::span<const Channel>, Size, Wraps, int, int, std::uint16_t*);

}  // namespace shadefit::texture
