// Codes for the matrix map, chosen by the error of the lobe that they decode to. That error is the
// sum of squares of the relative errors in alpha_t and alpha_b and of the lobe's shear.
// These run on the calling thread. `matrices` holds (xx, xy, yy) for each texel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shadefit/image/channel.h"

namespace shadefit::aniso {

/// Writes RGBA8.
void choose_codes(const float* matrices, std::size_t count, std::uint8_t* texels);

/// What three values a texel are: a matrix, or RGB in [0, 1] whose plain squared error counts.
enum class BlockGoal { lobes, texels };

/// Fits opaque BC7 blocks again, with one line and with two, and keeps whichever block decodes
/// best. `decoded` is the blocks as RGBA8. The sides are multiples of 4.
void refine_bc7(BlockGoal goal, const float* values, const std::uint8_t* decoded, image::Size size,
                std::uint8_t* blocks);

}  // namespace shadefit::aniso
