#include "aniso/layout.h"

#include <algorithm>

#include "shadefit/aniso/engines.h"

namespace shadefit::aniso {
namespace {

using texture::PerTexel;
using Float2 = Vec2<Expr>;
using Float3 = Vec3<Expr>;
using Float4 = Vec4<Expr>;

Layout with_two_channel_normal(std::vector<Layout::Map> maps, PerTexel decode_lobe) {
  return {{"normal", 2, {"normal", [](const Float3& n) { return 0.5 * Float2{n.x, n.y} + 0.5; }}},
          {"texel", [](const Float2& texel) { return decode_normal(texel); }},
          std::move(maps),
          std::move(decode_lobe)};
}

Layout own_layout(bool is_compact) {
  const auto encode = [&](const Float3& matrix) {
    return is_compact ? encode_compact(matrix) : encode_matrix(matrix);
  };
  const auto decode_lobe = [&](const Float3& texel) {
    const Axes<Expr> axes = is_compact ? compact_axes(texel) : principal_axes(decode_matrix(texel));
    return Float4{sqrt(axes.alpha_t_sq), sqrt(axes.alpha_b_sq), axes.direction.x, axes.direction.y};
  };
  return with_two_channel_normal({{is_compact ? "compact" : "matrix", 3, {"matrix", encode}}},
                                 {"texel", decode_lobe});
}

Float4 stock_lobe(const Expr& alpha_t, const Expr& alpha_b, const Float2& direction_texel) {
  const Float2 axis = safe_normalize(2.0 * direction_texel - 1.0);
  return {alpha_t, alpha_b, axis.x, axis.y};
}

Float4 round_lobe(const Expr& roughness) {
  return {square(roughness), square(roughness), Expr(1.0), Expr(0.0)};
}

/// `texel_of` takes a lobe's Parameters, whose direction is its signed axis, and the metalness.
template <class TexelOf>
Layout::Map stock_map(const Encoding& encoding, std::string role, const TexelOf& texel_of) {
  const auto texel = [&](const Float3& matrix, const Float2& axis, const Expr& metallic) {
    const Parameters<Expr> found =
        encoding.target == Shader::gltf ? gltf_parameters(matrix) : kulla_parameters(matrix);
    return texel_of(Parameters<Expr>{found.roughness, found.anisotropy, axis}, metallic);
  };
  return {std::move(role),
          std::max(1, kLanes<decltype(texel({}, {}, {}))>),
          {"matrix, axis, metallic", texel}};
}

Layout gltf_layout(const Encoding& encoding) {
  // glTF's shader reads z from blue.
  Layout layout{{"normal", 3, {"normal", [](const Float3& n) { return 0.5 * n + 0.5; }}},
                {"texel", [](const Float3& texel) { return safe_normalize(2.0 * texel - 1.0); }},
                {stock_map(encoding, "metallic_roughness",
                           [](const Parameters<Expr>& lobe, const Expr& metallic) {
                             return Float3{Expr(1.0), lobe.roughness, metallic};
                           })},
                {"packed", [](const Float3& packed) { return round_lobe(packed.y); }}};
  if (encoding.isotropic != true) {
    layout.maps.push_back(
        stock_map(encoding, "anisotropy", [](const Parameters<Expr>& lobe, const Expr&) {
          const Float2 direction = 0.5 * lobe.direction + 0.5;
          return Float3{direction.x, direction.y, lobe.anisotropy};
        }));
    layout.decode_lobe = {"packed, brush", [](const Float3& packed, const Float3& brush) {
                            const Expr alpha = square(packed.y);
                            return stock_lobe(gltf_alpha_t(alpha, brush.z), alpha,
                                              {brush.x, brush.y});
                          }};
  }
  return layout;
}

Layout kulla_layout(const Encoding& encoding) {
  const bool is_smoothness = encoding.target == Shader::hdrp;
  // This turns roughness into the stored value, and that back into roughness.
  const auto converted = [&](const Expr& value) { return is_smoothness ? 1.0 - value : value; };
  Layout layout = with_two_channel_normal(
      {stock_map(encoding, is_smoothness ? "smoothness" : "roughness",
                 [&](const auto& lobe, const Expr&) { return converted(lobe.roughness); })},
      {"stored", [&](const Expr& stored) { return round_lobe(converted(stored)); }});
  if (encoding.isotropic != true) {
    layout.maps.push_back(stock_map(encoding, "tangent", [](const auto& lobe, const Expr&) {
      return 0.5 * lobe.direction + 0.5;
    }));
    layout.maps.push_back(stock_map(encoding, "anisotropy",
                                    [](const auto& lobe, const Expr&) { return lobe.anisotropy; }));
    layout.decode_lobe = {"stored, tangent, anisotropy",
                          [&](const Expr& stored, const Float2& tangent, const Expr& anisotropy) {
                            const Expr alpha = square(converted(stored));
                            return stock_lobe(alpha + alpha * anisotropy,
                                              alpha - alpha * anisotropy, tangent);
                          }};
  }
  return layout;
}

}  // namespace

bool Layout::loses_alpha(const texture::Image<float>& matrices,
                         const texture::Image<float>& coverage) const {
  static const PerTexel kLost(
      "matrix, got, coverage", [](const Float3& matrix, const Float4& got, const Expr& weight) {
        const Axes<Expr> axes = principal_axes(matrix);
        const Float2 alpha = sqrt(Float2{axes.alpha_t_sq, axes.alpha_b_sq});
        const Float2 off = abs(max(Float2{got.x, got.y}, kMinAlpha) / alpha - 1.0);
        const Expr excess = max(off.x, off.y) - kAlphaTolerance;
        return select(min(excess, weight) > Expr(0.0), Expr(1.0), Expr(0.0));
      });
  // The axis and the metalness do not touch alpha, so any three values will do for them.
  const std::vector<texture::ImageView<const float>> inputs(anisotropy ? 2 : 1, matrices);
  std::vector<texture::Image<float>> texels;
  for (const Map& map : maps) {
    for (float& value : texture::values_of(texels.emplace_back(map.texel(inputs)))) {
      // NOLINTNEXTLINE(bugprone-incorrect-roundings): texels that matter are never negative.
      value = static_cast<float>(static_cast<int>(255 * value + 0.5F)) * (1.0F / 255);
    }
  }
  const auto lost = kLost({matrices, decode_lobe({texels.begin(), texels.end()}), coverage});
  const texture::Size size = texture::size_of(lost);
  const auto shares =
      texture::resized(texture::channels_of(lost), {(size.width + 3) / 4, (size.height + 3) / 4});
  return std::ranges::max(texture::values_of(shares)) >= 0.25F;
}

Layout layout_of(const Encoding& encoding) {
  if (encoding.target == Shader::matrix || encoding.target == Shader::compact) {
    return own_layout(encoding.target == Shader::compact);
  }
  const bool is_gltf = encoding.target == Shader::gltf;
  Layout layout = is_gltf ? gltf_layout(encoding) : kulla_layout(encoding);
  layout.anisotropy.emplace("matrix", [&](const Float3& matrix) {
    const Parameters<Expr> found = is_gltf ? gltf_parameters(matrix) : kulla_parameters(matrix);
    return Float3{found.direction.x, found.direction.y, found.anisotropy};
  });
  return layout;
}

}  // namespace shadefit::aniso
