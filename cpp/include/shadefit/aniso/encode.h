// Codes for the matrix map, chosen by the error of the lobe that they decode to. That error is the
// sum of squares of the relative errors in alpha_t and alpha_b and of the lobe's shear.
// These run on the calling thread. `matrices` holds (xx, xy, yy) for each texel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shadefit/image/channel.h"

namespace shadefit::aniso {

/// Writes RGBA8. With `by_error` false, each channel is rounded to nearest.
void choose_codes(const float* matrices, std::size_t count, bool by_error, std::uint8_t* texels);

/// Fits the endpoints and indices of opaque BC7 blocks again, and keeps whichever block decodes
/// better. `decoded` is the blocks as RGBA8. The sides are multiples of 4.
void refine_bc7(const float* matrices, const std::uint8_t* decoded, image::Size size,
                std::uint8_t* blocks);

}  // namespace shadefit::aniso
