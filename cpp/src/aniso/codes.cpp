#include "aniso/codes.h"

#include <algorithm>

#include "texture/block_grid.h"

namespace shadefit::aniso {

texture::Image<float> store_lobes(const texture::Image<float>& matrices, bool is_compact,
                                  std::span<std::uint8_t> bytes,
                                  const texture::BlockEncoder& encoder) {
  using texture::kGroup;
  constexpr float kLargeError = 8.0F;
  const texture::Size size = texture::size_of(matrices);
  const texture::Image<float> goals = texture::at_size(matrices, texture::in_whole_blocks(size));
  const texture::Image<std::uint8_t> codes(texture::size_of(goals), 4);
  const auto choose = SHADEFIT_DISPATCH(choose_codes);
  std::uint8_t* texel = codes.data_handle();
  // Whole blocks are whole groups of texels too.
  for (std::size_t first = 0; first < goals.size(); first += 3 * kGroup) {
    float group[3][kGroup];
    float chosen[3][kGroup];
    for (std::size_t i = 0; i < kGroup; ++i) {
      for (std::size_t entry = 0; entry < 3; ++entry) {
        group[entry][i] = goals.data_handle()[first + 3 * i + entry];
      }
    }
    choose(is_compact, group, chosen);
    for (std::size_t i = 0; i < kGroup; ++i) {
      for (const auto& channel : chosen) {
        *texel++ = static_cast<std::uint8_t>(channel[i]);
      }
      *texel++ = 255;
    }
  }
  const auto refit = [&](texture::BlockGroup& group) {
    SHADEFIT_DISPATCH(refit_lobes)(is_compact, false, group);
    // The lobes' metric holds only for small errors, so a block with large ones gets a second try.
    if (std::ranges::max(group.error) > kLargeError) {
      group.has_decoded = true;
      SHADEFIT_DISPATCH(refit_lobes)(is_compact, true, group);
    }
  };
  return texture::store_bc7(codes, size, goals, refit, bytes, encoder);
}

}  // namespace shadefit::aniso
