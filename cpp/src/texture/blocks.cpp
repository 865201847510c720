#include "shadefit/texture/blocks.h"

#include <array>
#include <cstring>
#include <format>
#include <stdexcept>

#include "texture/bc1.h"
#include "texture/bc7.h"
#include "texture/block_grid.h"

namespace shadefit::texture {
namespace {

std::size_t block_count(Size size) { return in_whole_blocks(size).texels() / 16; }

/// The block's extremes, with the nearest of the eight steps between them for each texel.
void encode_bc4(const BlockTexels<std::uint8_t>& texels, int channel, std::uint8_t* block) {
  std::array<std::uint8_t, 16> codes{};
  for (int i = 0; i < 16; ++i) {
    codes[i] = texels[i, channel];
  }
  const std::uint8_t low = std::ranges::min(codes);
  const std::uint8_t high = std::ranges::max(codes);
  const float scale = 7.0F / static_cast<float>(std::max(high - low, 1));
  std::uint64_t bits = high | low << 8U;
  for (int i = 0; i < 16; ++i) {
    constexpr std::uint64_t kIndexOfStep[8] = {1, 7, 6, 5, 4, 3, 2, 0};
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): the product is never negative.
    const int step = static_cast<int>(static_cast<float>(codes[i] - low) * scale + 0.5F);
    bits |= kIndexOfStep[step] << (16 + 3 * i);
  }
  std::memcpy(block, &bits, 8);
}

void decode_bc4(const std::uint8_t* block, bool is_signed, const BlockTexels<float>& texels,
                int channel) {
  // Signed ends run from -127, which -128 stands for too.
  const auto code = [&](int end) {
    return is_signed ? static_cast<std::int8_t>(block[end]) : static_cast<int>(block[end]);
  };
  const auto value = [&](int end) {
    return is_signed ? static_cast<float>(std::max(code(end), -127) + 127) / 254
                     : static_cast<float>(code(end)) / 255;
  };
  std::array<float, 8> palette{value(0), value(1), 0, 0, 0, 0, 0, 1};
  const int parts = code(0) > code(1) ? 7 : 5;
  const float step = (palette[1] - palette[0]) / static_cast<float>(parts);
  for (int k = 1; k < parts; ++k) {
    palette[k + 1] = palette[0] + step * static_cast<float>(k);
  }
  std::uint64_t bits = 0;
  std::memcpy(&bits, block, 8);
  for (int i = 0; i < 16; ++i) {
    texels[i, channel] = palette[bits >> (16 + 3 * i) & 7U];
  }
}

template <class Code>
Image<float> store_plainly(const Channels& channels, int count, std::span<std::uint8_t> bytes) {
  const Image<Code> codes = resized<Code>(channels, channels[0].size);
  std::memcpy(bytes.data(), codes.data_handle(), bytes.size());
  Channels stored = channels_of(codes);
  stored.resize(count);
  return resized(stored, size_of(codes));
}

}  // namespace

Format Format::blocks_for(int channels) {
  return {std::array{Packing::bc4, Packing::bc5, Packing::bc7}.at(channels - 1), channels};
}

std::string Format::name() const {
  const std::string_view letters = std::array{"r", "rg", "rgba"}.at(channels - 1);
  const int number = std::array{1, 4, 5, 7, 8, 16}.at(static_cast<std::size_t>(packing));
  return (has_blocks() ? std::format("bc{}-{}-unorm", number, letters)
                       : std::format("{}{}unorm", letters, number)) +
         (is_srgb ? "-srgb" : "");
}

std::size_t Format::bytes_of(Size size) const {
  if (has_blocks()) {
    return block_count(size) * (packing == Packing::bc1 || packing == Packing::bc4 ? 8 : 16);
  }
  return size.texels() * (channels == 3 ? 4 : channels) * (packing == Packing::unorm8 ? 1 : 2);
}

Encoded::Encoded(Format stored_as, std::span<const Size> level_sizes)
    : format(stored_as), sizes(std::from_range, level_sizes) {
  for (const Size size : sizes) {
    levels.emplace_back(format.bytes_of(size));
  }
}

std::span<std::uint8_t> Encoded::strip(std::size_t level, Rows rows) {
  const int width = sizes[level].width;
  return std::span(levels[level])
      .subspan(format.bytes_of({width, rows.first}), format.bytes_of({width, rows.count()}));
}

Image<float> store(ImageView<const float> values, Format format, std::span<std::uint8_t> bytes,
                   const BlockEncoder& encoder) {
  const Size size = size_of(values);
  if (std::cmp_less(values.extent(2), format.channels) || bytes.size() != format.bytes_of(size)) {
    throw std::invalid_argument("the texels or the bytes do not match the format");
  }
  Channels channels = channels_of(values);
  channels.resize(format.channels);
  if (format.channels == 3) {
    channels.push_back(constant_channel(1));
  }
  if (!format.has_blocks()) {
    return format.packing == Packing::unorm8
               ? store_plainly<std::uint8_t>(channels, format.channels, bytes)
               : store_plainly<std::uint16_t>(channels, format.channels, bytes);
  }
  const Image<std::uint8_t> codes =
      at_size(resized<std::uint8_t>(channels, size), in_whole_blocks(size));
  if (format.packing == Packing::bc7) {
    return store_bc7(codes, size, {}, SHADEFIT_DISPATCH(refit_texels), bytes, encoder);
  }
  if (format.packing == Packing::bc1 && encoder) {
    encoder(Packing::bc1, codes, bytes);
  } else {
    for (std::size_t block = 0; block < block_count(size); ++block) {
      const BlockTexels texels(codes, block);
      if (format.packing == Packing::bc1) {
        encode_bc1(texels, &bytes[8 * block]);
        continue;
      }
      for (int channel = 0; channel < format.channels; ++channel) {
        encode_bc4(texels, channel, &bytes[8 * (block * format.channels + channel)]);
      }
    }
  }
  return decode_blocks(bytes, format.packing, size);
}

Image<float> decode_blocks(std::span<const std::uint8_t> bytes, Packing packing, Size size,
                           bool is_signed) {
  if (packing > Packing::bc5 || bytes.size() != Format{packing}.bytes_of(size)) {
    throw std::invalid_argument("the bytes are not the BC1, BC4 or BC5 blocks of such an image");
  }
  const int channels = std::array{3, 1, 2}.at(static_cast<std::size_t>(packing));
  const Image<float> values(in_whole_blocks(size), channels);
  for (std::size_t block = 0; block < block_count(size); ++block) {
    const BlockTexels texels(values, block);
    if (packing == Packing::bc1) {
      decode_bc1(&bytes[8 * block], texels);
      continue;
    }
    for (int channel = 0; channel < channels; ++channel) {
      decode_bc4(&bytes[8 * (block * channels + channel)], is_signed, texels, channel);
    }
  }
  return at_size(values, size);
}

}  // namespace shadefit::texture
