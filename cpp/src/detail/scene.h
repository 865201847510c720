// The target and the layers, as a GPU will see them at any size.
//
// A texel has three channels, and is as a texture stores it, but linear if the blend is. A value is
// a decoded texel.
#pragma once

#include "detail/steps.h"
#include "texture/per_texel.h"

namespace shadefit::detail_maps {

class Scene {
 public:
  /// Encodes the tiles. It borrows its arguments.
  Scene(const Material& settings, const texture::BlockEncoder& block_encoder);

  /// For a texture whose top level has this size.
  [[nodiscard]] texture::Format format_for(texture::Size top) const;
  [[nodiscard]] texture::Format block_format() const;

  /// The detail's values, from `shipping` or from `assumed`.
  [[nodiscard]] texture::Image<float> detail(const std::vector<Mips>& samplers, texture::Size at,
                                             texture::Rows rows) const;
  /// With the sRGB curve put back, if the blend is linear.
  [[nodiscard]] texture::Image<float> stored(const texture::Image<float>& texels) const;

  const Material& material;
  const texture::BlockEncoder& encoder;
  /// Its texels.
  texture::Channels target;
  texture::Size size;
  /// From the synthesised map's texel and the detail, to a texel.
  texture::PerTexel blend;
  /// From the target's texel and the detail, to the nearest texel that can be stored.
  texture::PerTexel invert;
  std::vector<std::optional<texture::Encoded>> tiles;
  /// What the shader reads, and what the compiler inverts against.
  std::vector<Mips> shipping;
  std::vector<Mips> assumed;

 private:
  void add_tile(const Layer& layer);

  texture::PerTexel mix_;
  bool needs_16_bits_;
};

}  // namespace shadefit::detail_maps
