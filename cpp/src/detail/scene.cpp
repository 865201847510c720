#include "detail/scene.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "aniso/layout.h"
#include "detail/material_functions.h"
#include "shadefit/detail/blend.h"

namespace shadefit::detail_maps {
namespace {

using texture::Channels;
using texture::PerTexel;

Float3 encoded(Kind kind, const Float3& value) {
  if (kind == Kind::normal) {
    return 0.5 + 0.5 * value;
  }
  return kind == Kind::anisotropy ? aniso::encode_matrix(value) : value;
}

Float3 out_of_surface(const Float3& vector, double least_z) {
  return normalize(Float3{vector.x, vector.y, max(vector.z, least_z)});
}

Channels mapped(const PerTexel& formula, const Channels& channels) {
  const texture::Size size = channels[0].size;
  const texture::Image<float> result(size, 3);
  texture::for_strips(size, [&](texture::Rows rows) {
    const auto strip = formula({texture::resized(channels, size, rows)});
    std::ranges::copy(texture::values_of(strip), &result[rows.first, 0, 0]);
  });
  return texture::channels_of(result);
}

/// A power lifts a dark channel and a gain lowers a bright one. Neither adds contrast.
Channels centred(const Channels& tile) {
  const auto median_of = [](const texture::Channel& channel) {
    const auto plane = texture::resized({channel}, channel.size);
    const std::span values = texture::values_of(plane);
    const auto ranked = [&](std::size_t rank) {
      std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
      return saturate<double>(values[rank]);
    };
    return max(0.5 * (ranked(values.size() / 2) + ranked((values.size() - 1) / 2)), 0.02);
  };
  const auto moved = [](const Expr& value, double median) {
    const Expr power(log(0.5) / log(min(median, 0.5)));
    return safe_pow(saturate(value), power) * (0.5 / max(median, 0.5));
  };
  const auto body = [&](const Float3& texel) {
    return Float3{moved(texel.x, median_of(tile[0])), moved(texel.y, median_of(tile[1])),
                  moved(texel.z, median_of(tile[2]))};
  };
  return mapped({"texel", body}, tile);
}

Channels texels_of(const Material& material, Channels map, bool centres) {
  const bool is_normal = material.kind == Kind::normal;
  if (map.size() != 3 && map.size() != (is_normal ? 2 : 1)) {
    throw std::invalid_argument("a map needs three channels, or else one, or two for normals");
  }
  texture::mip_sizes(map[0].size);
  if (is_normal) {
    static const PerTexel kFromTwo("xy", [](const Vec2<Expr>& xy) {
      return encoded(Kind::normal, aniso::decode_normal(saturate(0.5 + 0.5 * xy)));
    });
    static const PerTexel kFromThree(
        "xyz", [](const Float3& xyz) { return encoded(Kind::normal, out_of_surface(xyz, 1e-3)); });
    return mapped(map.size() == 2 ? kFromTwo : kFromThree, map);
  }
  static const PerTexel kLinear(
      "texel", [](const Float3& texel) { return per_lane(srgb_to_linear<Expr>, saturate(texel)); });
  map.resize(3, texture::Channel(map[0]));
  if (centres) {
    map = centred(map);
  }
  return material.is_linear ? mapped(kLinear, map) : map;
}

Float3 inverse_texel(const Material& material, const Float3& target, const Float3& detail) {
  const Float3 t = decoded(material.kind, saturate(target));
  if (material.kind == Kind::anisotropy) {
    return encoded(material.kind, invert_matrices(t, detail, Expr(material.beta)));
  }
  if (material.kind == Kind::normal) {
    return saturate(encoded(material.kind, out_of_surface(invert_normals(t, detail), 1e-6)));
  }
  const bool is_smooth = material.op == Operator::smooth;
  return saturate(
      per_lane(is_smooth ? invert_smooth_overlay<Expr> : invert_overlay<Expr>, t, detail));
}

bool loses_alpha(const Channels& target) {
  const aniso::Layout layout = aniso::layout_of({});
  const PerTexel decode("texel", [](const Float3& t) { return aniso::decode_matrix(saturate(t)); });
  const texture::Size size = target[0].size;
  std::atomic<bool> loses = false;
  texture::for_strips(size, [&](texture::Rows rows) {
    if (layout.loses_alpha(decode({texture::resized(target, size, rows)}),
                           texture::resized({texture::constant_channel(1)}, size, rows))) {
      loses = true;
    }
  });
  return loses;
}

}  // namespace

Scene::Scene(const Material& settings, const texture::BlockEncoder& block_encoder)
    : material(settings),
      encoder(block_encoder),
      target(texels_of(material, material.target, false)),
      size(target[0].size),
      blend("texel, detail",
            [&](const Float3& s, const Float3& d) {
              return encoded(material.kind, expr::invoke<Float3>(blend_function(material), s, d));
            }),
      invert("target, detail",
             [&](const Float3& t, const Float3& d) { return inverse_texel(material, t, d); }),
      mix_("a, b, c, masks",
           [&](const Float3& a, const Float3& b, const Float3& c, const Float3& masks) {
             const auto mixed =
                 expr::invoke<Float3>(layers_function(material), a, b, c, saturate(masks));
             return material.is_overlay() ? saturate(mixed) : mixed;
           }),
      needs_16_bits_(material.kind == Kind::anisotropy && loses_alpha(target)) {
  if (material.is_linear && !material.is_colour()) {
    throw std::invalid_argument("only colours blend in linear space");
  }
  for (const Layer& layer : material.layers) {
    if (material.centre && !(layer.shipped.empty() && material.is_overlay())) {
      throw std::invalid_argument(
          "centre needs colour, gloss or specular tiles that are not compressed");
    }
    add_tile(layer);
  }
}

void Scene::add_tile(const Layer& layer) {
  if (!layer.shipped.empty()) {
    std::vector<texture::Size> sizes = texture::mip_sizes(layer.shipped[0].at(0).size);
    sizes.resize(std::min(sizes.size(), layer.shipped.size()));
    const Mips& mips = shipping.emplace_back(sizes, material.is_linear, texture::Wraps{});
    for (std::size_t level = 0; level < sizes.size(); ++level) {
      mips.put(level, {0, sizes[level].height}, layer.shipped[level]);
    }
    tiles.emplace_back();
    assumed.push_back(mips);
    return;
  }
  const Channels tile = texels_of(material, layer.tile, material.centre);
  const std::vector<texture::Size> sizes = texture::mip_sizes(tile[0].size);
  texture::Encoded result(format_for(sizes[0]), sizes);
  const Mips& mips = shipping.emplace_back(sizes, material.is_linear, texture::Wraps{});
  assumed.push_back(material.compensate ? mips : Mips(sizes, material.is_linear, {}));
  for (std::size_t level = 0; level < sizes.size(); ++level) {
    texture::for_strips(sizes[level], [&](texture::Rows rows) {
      const auto values = stored(texture::resized(tile, sizes[level], rows));
      const auto got = texture::store(values, result.format, result.strip(level, rows), encoder);
      mips.put(level, rows, texture::channels_of(got));
      if (!material.compensate) {
        assumed.back().put(level, rows, texture::channels_of(values));
      }
    });
  }
  tiles.emplace_back(std::move(result));
}

texture::Format Scene::block_format() const {
  return material.is_colour() ? texture::Format{texture::Packing::bc1, 3, material.is_linear}
                              : texture::Format::blocks_for(material.channels());
}

texture::Format Scene::format_for(texture::Size top) const {
  if (texture::is_whole_blocks(top) && !needs_16_bits_) {
    return block_format();
  }
  return {needs_16_bits_ ? texture::Packing::unorm16 : texture::Packing::unorm8,
          material.channels(), material.is_linear};
}

texture::Image<float> Scene::stored(const texture::Image<float>& texels) const {
  static const PerTexel kEncode(
      "texel", [](const Float3& texel) { return per_lane(linear_to_srgb<Expr>, saturate(texel)); });
  return material.is_linear ? kEncode({texels}) : texels;
}

texture::Image<float> Scene::detail(const std::vector<Mips>& samplers, texture::Size at,
                                    texture::Rows rows) const {
  std::vector<texture::Image<float>> samples;
  Channels masks(3, texture::constant_channel(0));
  for (const Layer& layer : material.layers) {
    masks[samples.size()] = layer.mask;
    samples.push_back(samplers[samples.size()].sample(layer.placement, at, rows));
  }
  // One plain layer is the commonest material, and needs no mixing.
  if (material.is_overlay() && samples.size() == 1 && material.layers[0].hsv == Layer{}.hsv &&
      masks[0].size == texture::Size{1, 1} && texture::resized({masks[0]}, {1, 1})[0, 0, 0] == 1) {
    return samples[0];
  }
  samples.resize(3, texture::Image<float>(samples[0]));
  return mix_({samples[0], samples[1], samples[2],
               texture::resized(masks, at, rows, {material.wrap, material.wrap})});
}

}  // namespace shadefit::detail_maps
