// Codes for the matrix and compact maps, chosen by the error of the lobe that they decode to.
#pragma once

#include "texture/bc7.h"

namespace shadefit::aniso {

/// For each of a group's matrices, a code from 0 to 255 next to its ideal one. Neither alpha ends
/// up further from the truth than it would by rounding.
template <simd::Isa>
void choose_codes(bool is_compact, const float (&matrices)[3][texture::kGroup],
                  float (&codes)[3][texture::kGroup]);

/// For goals that are matrices. Blocks are judged by the error of their lobes, and their lines are
/// fitted for it too, unless that is to be done `fits_plainly`.
template <simd::Isa>
void refit_lobes(bool is_compact, bool fits_plainly, texture::BlockGroup& group);

/// As texture::store in BC7, from the matrices themselves.
texture::Image<float> store_lobes(const texture::Image<float>& matrices, bool is_compact,
                                  std::span<std::uint8_t> bytes,
                                  const texture::BlockEncoder& encoder);

}  // namespace shadefit::aniso
