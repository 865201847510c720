// One channel of an image as it was stored, read a row at a time at any size.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "shadefit/texture/taps.h"

namespace shadefit::texture {

inline constexpr int kMaxSide = 16384;

/// A row with room for whole SIMD batches of any instruction set.
constexpr std::size_t padded(std::size_t width) { return (width + 15) / 16 * 16; }

enum class Sample { uint8, uint16, float32, float64 };

struct Size {
  int width = 1;
  int height = 1;

  /// The next mip level's.
  [[nodiscard]] Size halved() const { return {std::max(1, width / 2), std::max(1, height / 2)}; }
  [[nodiscard]] std::size_t texels() const { return static_cast<std::size_t>(width) * height; }
  bool operator==(const Size&) const = default;
};

/// Top first, down to 1x1. Throws std::invalid_argument for a side outside [1, kMaxSide].
std::vector<Size> mip_sizes(Size top);

struct Wraps {
  Wrap u = Wrap::repeat;
  Wrap v = Wrap::repeat;
};

/// Borrowed samples, whose values are stored * scale + offset. Row 0 is the top.
struct Channel {
  const std::byte* data = nullptr;
  Sample sample = Sample::float32;
  Size size = {};
  /// In bytes.
  std::ptrdiff_t column_stride = 0;
  std::ptrdiff_t row_stride = 0;
  double scale = 1.0;
  double offset = 0.0;
  /// False for values that must not be averaged, such as angles.
  bool blends = true;
  /// Keeps `data` alive, if the caller does not.
  std::shared_ptr<const void> owner = nullptr;
};

Channel constant_channel(double value);

/// A channel at another size: shrunk by area, or magnified bilinearly. Threads may share one.
class Resampled {
 public:
  Resampled(Channel channel, Size size, Wraps wraps);

  [[nodiscard]] bool is_constant() const { return channel_.size == Size{1, 1}; }

  /// Writes a row's `width` values. `scratch` belongs to the calling thread.
  template <class Real>
  void read(int y, Real* row, std::vector<Real>& scratch) const;

 private:
  Channel channel_;
  Size size_;
  Taps across_;
  Taps down_;
};

/// Rows [first, last) of the channels at this size, as (rows, width, channels), on all threads.
/// Texel is float, or std::uint8_t or std::uint16_t to round [0, 1] to codes.
template <class Texel>
void resize(std::span<const Channel> channels, Size size, Wraps wraps, int first, int last,
            Texel* out);

}  // namespace shadefit::texture
