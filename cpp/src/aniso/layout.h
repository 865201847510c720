// Which textures each shader reads, and the lobes that it gets back from them.
#pragma once

#include "shadefit/aniso/compile.h"
#include "texture/per_texel.h"

namespace shadefit::aniso {

struct Layout {
  struct Map {
    std::string role;
    int channels;
    /// From a matrix, and for a stock shader also the lobe's signed axis and the metalness.
    texture::PerTexel texel;
  };

  Map normal;
  texture::PerTexel decode_normal;
  /// The maps that hold the matrix.
  std::vector<Map> maps;
  /// From a texel of each of those, to alpha_t, alpha_b and the unit axis of alpha_t.
  texture::PerTexel decode_lobe;
  /// From a matrix to the direction and anisotropy of a stock shader. Ours have none.
  std::optional<texture::PerTexel> anisotropy = std::nullopt;

  /// Whether rounding to 8 bits would move an alpha past kAlphaTolerance in a quarter of some
  /// block. Fewer texels than that are noise, which block compression would not keep either.
  [[nodiscard]] bool loses_alpha(const texture::Image<float>& matrices,
                                 const texture::Image<float>& coverage) const;
};

Layout layout_of(const Encoding& encoding);

}  // namespace shadefit::aniso
