// From a painted target and its tiles to the textures that ship, in one call.
#pragma once

#include <array>
#include <optional>

#include "shadefit/eval/formula.h"
#include "shadefit/products/settings.h"
#include "shadefit/texture/blocks.h"

namespace shadefit::detail_maps {

enum class Kind { colour, gloss, specular, normal, anisotropy };
constexpr auto names_of(Kind /*value*/) {
  return std::array{"colour", "gloss", "specular", "normal", "anisotropy"};
}

/// `none` passes s through: normals and matrices are inverted first, and then fitted as they are.
enum class Operator { smooth, overlay, none };
constexpr auto names_of(Operator /*value*/) { return std::array{"smooth", "overlay"}; }

/// Tile coordinates from the target's: turned, scaled, then offset. v runs down the image.
struct Placement {
  std::array<double, 2> tiling = {1, 1};
  /// Turns the tile counter-clockwise.
  double rotation = 0.0;
  std::array<double, 2> offset = {0, 0};

  template <class T>
  [[nodiscard]] Vec2<T> operator()(const Vec2<T>& uv) const {
    const double c = cos(rotation);
    const double s = sin(rotation);
    return {tiling[0] * c * uv.x - tiling[0] * s * uv.y + offset[0],
            tiling[1] * s * uv.x + tiling[1] * c * uv.y + offset[1]};
  }
};

/// A map is one channel or three, with values in [0, 1]: sRGB-encoded colours, gloss, or the matrix
/// encoding. A normal map is two or three channels of a vector, from -1 to 1.
struct Layer {
  /// A map.
  texture::Channels tile = {};
  /// In place of that, the RGB of each level of a tile that is already encoded, as it is stored.
  std::vector<texture::Channels> shipped = {};
  texture::Channel mask = texture::constant_channel(1);
  Placement placement = {};
  /// A hue offset in turns, and factors for saturation and value.
  std::array<double, 3> hsv = {0, 1, 1};
};

struct Settings {
  Kind kind = Kind::colour;
  Operator op = Operator::smooth;
  /// Whether colours blend as linear light, from sRGB textures, and not as they are encoded.
  bool is_linear = false;
  /// The detail's share of an anisotropy map.
  double beta = 0.5;
  bool green_is_down = false;
  /// Of the synthesised map's sampler.
  Wrap wrap = Wrap::repeat;
  /// Moves each tile's median to one half.
  bool centre = false;
  /// Inverts against the tiles as they are decoded.
  bool compensate = true;
  /// Solves a top level that is magnified.
  bool least_squares = true;
  /// Refines BC1 blocks for the error after the blend.
  bool refine = true;

  void each_setting(this auto& self, auto visit) {
    visit("kind", self.kind);
    visit("operator", self.op);
    visit("is_linear", self.is_linear);
    visit("beta", self.beta, right_open(0, 1));
    visit("green_is_down", self.green_is_down);
    visit("wrap", self.wrap);
    visit("centre", self.centre);
    visit("compensate", self.compensate);
    visit("least_squares", self.least_squares);
    visit("refine", self.refine);
  }

  [[nodiscard]] bool is_colour() const { return kind == Kind::colour || kind == Kind::specular; }
  [[nodiscard]] bool is_overlay() const { return is_colour() || kind == Kind::gloss; }
  /// That its textures store.
  [[nodiscard]] int channels() const {
    return 3 - (kind == Kind::normal ? 1 : 0) - (kind == Kind::gloss ? 2 : 0);
  }
};

struct Material : Settings {
  /// A map, as a layer's tile is.
  texture::Channels target = {};
  /// One to three.
  std::vector<Layer> layers = {};
  /// Of the synthesised map. The default is a quarter of each of the target's sides.
  std::optional<texture::Size> size = std::nullopt;
};

/// An error of this many 8-bit steps is white in a level's picture.
inline constexpr int kWhiteSteps = 32;

/// One level of the target, against what the shader gives. Errors are in 8-bit steps.
struct LevelReport {
  texture::Size size;
  double rmse = 0.0;
  /// Of compressing the target itself.
  double direct_rmse = 0.0;
  std::int64_t unreachable = 0;
  /// The worst channel's error, at up to 1024 texels a side.
  texture::Image<std::uint8_t> picture = {};
};

struct Compiled {
  texture::Encoded synthesised;
  /// For each layer, unless its tile was already encoded.
  std::vector<std::optional<texture::Encoded>> tiles;
  std::vector<LevelReport> levels;
  /// Of the target, compressed with its mips.
  std::size_t direct_bytes = 0;
};

/// Textures are block-compressed, unless Direct3D would reject their size or 8 bits would lose an
/// alpha. It runs on all threads, and throws std::invalid_argument for a faulty material.
Compiled compile(const Material& material, const texture::BlockEncoder& encoder = {});

/// Those of the detail header.
std::vector<expr::Formula> shader_formulas();

}  // namespace shadefit::detail_maps
