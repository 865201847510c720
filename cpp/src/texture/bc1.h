// Opaque BC1 blocks: two colours of 5, 6 and 5 bits, and each texel's place on the line between.
#pragma once

#include <array>

#include "texture/block_grid.h"

namespace shadefit::texture {

/// The largest code of red, green and blue.
inline constexpr std::array<int, 3> kBc1Tops{31, 63, 31};

/// By end and channel.
using Bc1Ends = std::array<std::array<int, 3>, 2>;

Bc1Ends bc1_ends(const std::uint8_t* block);

/// `thirds` says how far each texel lies from the first end towards the second.
void pack_bc1(const Bc1Ends& ends, const std::array<int, 16>& thirds, std::uint8_t* block);

/// The line runs between the two texels that lie furthest apart.
void encode_bc1(const BlockTexels<std::uint8_t>& texels, std::uint8_t* block);

/// The palette is rounded to 8 bits, which is within what the format allows a GPU.
void decode_bc1(const std::uint8_t* block, const BlockTexels<float>& texels);

}  // namespace shadefit::texture
