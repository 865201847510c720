// The steps of compiling a target into a synthesised map.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "shadefit/eval/formula.h"
#include "shadefit/image/channel.h"

namespace shadefit::detail_maps {

/// `none` passes s through: normals and matrices are inverted first, and then fitted as they are.
enum class Operator { smooth, overlay, none };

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

/// Borrowed RGBA8 levels, top first.
struct Mips {
  image::Size size;
  std::vector<const std::uint8_t*> levels;
  bool is_srgb = false;
  image::Wraps wraps = {};
};

/// What trilinear filtering gives at the texel centres of rows [first, last) of an image of this
/// size, as (rows, width, 3). It runs on the calling thread.
void sample_rows(const Mips& mips, const Placement& placement, image::Size size, int first,
                 int last, float* rgb);

/// Improves the (height, width) map `s`, so that its bilinear magnification over `d` gives the
/// least squared error against `t`.
void solve_magnified(Operator op, const image::Channel& t, const image::Channel& d,
                     image::Wraps wraps, image::Size size, float* s);

/// Moves the endpoints and indices of s's BC1 blocks to lower the error after the blend. `t` and
/// `d` are (height, width, 3), with sides that are multiples of 4. It runs on the calling thread.
void refine_bc1(Operator op, bool is_srgb, const float* t, const float* d, image::Size size,
                std::uint8_t* blocks);

enum class Kind { colour, normal, anisotropy };

struct Layer {
  Placement placement = {};
  /// A hue offset in turns, and factors for saturation and value.
  std::array<double, 3> hsv = {0, 1, 1};
};

/// Every formula that depends on no material.
std::vector<expr::Formula> shader_formulas();

/// `layers`, `blend`, `shade` and then `uv0`..., with the material's constants folded in.
/// `decodes_srgb` makes `shade` return linear colour from a blend of encoded values.
std::vector<expr::Formula> material_formulas(Kind kind, Operator op, double beta, bool decodes_srgb,
                                             bool green_is_down, const std::vector<Layer>& layers);

}  // namespace shadefit::detail_maps
