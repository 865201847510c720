// Textures as a GPU stores them.
#pragma once

#include <string>

#include "shadefit/texture/image.h"

namespace shadefit::texture {

enum class Packing { bc1, bc4, bc5, bc7, unorm8, unorm16 };

struct Format {
  Packing packing = Packing::unorm8;
  /// Of data, from 1 to 3. Three are stored with an opaque alpha.
  int channels = 3;
  bool is_srgb = false;

  /// BC4, BC5 or BC7.
  static Format blocks_for(int channels);

  [[nodiscard]] bool has_blocks() const { return packing < Packing::unorm8; }
  /// As in WebGPU.
  [[nodiscard]] std::string name() const;
  [[nodiscard]] std::size_t bytes_of(Size size) const;
};

/// Direct3D and WebGPU reject a block-compressed texture unless this holds for its top level.
constexpr bool is_whole_blocks(Size size) { return size.width % 4 == 0 && size.height % 4 == 0; }

/// A mip chain's bytes, top first, ready for a graphics API or for a DDS or KTX2 file.
struct Encoded {
  Encoded(Format stored_as, std::span<const Size> level_sizes);

  /// The bytes of one strip.
  std::span<std::uint8_t> strip(std::size_t level, Rows rows);

  Format format;
  std::vector<Size> sizes;
  std::vector<std::vector<std::uint8_t>> levels;
};

/// An outside encoder of BC1 and BC7, which is called from all threads. It gets RGBA8 texels in
/// whole blocks. For BC7 it also writes back what its blocks decode to, since each block is then
/// fitted again and the better one is kept. Without one, our own fit is used alone.
using BlockEncoder =
    std::function<void(Packing, ImageView<std::uint8_t> texels, std::span<std::uint8_t> blocks)>;

/// Encodes the format's channels of `values`, which lie in [0, 1], on the calling thread. Returns
/// the values that the bytes hold.
Image<float> store(ImageView<const float> values, Format format, std::span<std::uint8_t> bytes,
                   const BlockEncoder& encoder = {});

/// The values of opaque BC1, BC4 or BC5 blocks. BC4 and BC5 interpolate exactly, as their
/// specification asks, and signed ones come out mapped from [-1, 1] to [0, 1].
Image<float> decode_blocks(std::span<const std::uint8_t> bytes, Packing packing, Size size,
                           bool is_signed = false);

}  // namespace shadefit::texture
