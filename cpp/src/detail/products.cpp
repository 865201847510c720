#include "shadefit/detail/products.h"

#include <format>

#include "detail/material_functions.h"
#include "shadefit/detail/blend.h"

namespace shadefit::detail_maps {
namespace {

using expr::define;
using expr::Domain;

expr::Domains domains() {
  expr::Domains all{{"beta", Domain(right_open(0, 1)).typically(0, 0.9)}};
  const auto add = [&](std::string_view names, const Domain& domain) {
    for (const std::string& name : expr::split_names(names)) {
      all[name] = domain;
    }
  };
  add("s, d, t, rgb, masks, texel, texel0, texel1, texel2, srgb_to_linear.value, "
      "linear_to_srgb.value",
      closed(0, 1));
  add("blend_normals.s, blend_normals.d, invert_normals.t, invert_normals.d", expr::unit_vector());
  add("blend_matrices.s, blend_matrices.d, invert_matrices.t, invert_matrices.d, d0, d1, d2, "
      "neutral, detail, hue_turns, uv",
      Domain().typically(-1, 1));
  add("saturation, value", Domain(at_least(0)).typically(0, 2));
  return all;
}

/// A turned tile turns its normals and matrices too.
Float3 layer_value(const Material& material, const Layer& layer, const Float3& texel) {
  Float3 v = decoded(material.kind, texel);
  if (material.is_overlay() && layer.hsv != Layer{}.hsv) {
    return adjust_hsv<Expr>(v, layer.hsv[0], layer.hsv[1], layer.hsv[2]);
  }
  if (material.is_overlay() || layer.placement.rotation == 0.0) {
    return v;
  }
  const double c = cos(layer.placement.rotation);
  const double s = (material.green_is_down ? -1 : 1) * sin(layer.placement.rotation);
  if (material.kind == Kind::normal) {
    return {c * v.x - s * v.y, s * v.x + c * v.y, v.z};
  }
  return {c * c * v.x - 2 * c * s * v.y + s * s * v.z, c * s * (v.x - v.z) + (c * c - s * s) * v.y,
          s * s * v.x + 2 * c * s * v.y + c * c * v.z};
}

expr::About about(const char* summary) {
  return {summary, expr::Provenance::reconstructed, "Patry 2020"};
}

}  // namespace

Products products() {
  auto formulas =
      expr::formulas_of(domains(), overlay<Expr>, smooth_overlay<Expr>, invert_overlay<Expr>,
                        invert_smooth_overlay<Expr>, blend_normals<Expr>, invert_normals<Expr>,
                        blend_matrices<Expr>, invert_matrices<Expr>, srgb_to_linear<Expr>,
                        linear_to_srgb<Expr>, adjust_hsv<Expr>, mix_layers<Expr>);
  const std::string offline = "For tools that make s from a target. A game needs only the blend.";
  return {{.name = "detail",
           .summary =
               "Blends of a synthesised map s over tiling detail d, and their inverses for a "
               "target t, after Patry 2020, Samurai Shading in Ghost of Tsushima. shadefit "
               "detail also writes a header for each material, with its layers and colour "
               "space folded in.",
           .formulas = std::move(formulas),
           .start_with = {"smooth_overlay", "blend_normals", "blend_matrices"},
           .specialised = {{"invert_overlay", offline},
                           {"invert_smooth_overlay", offline},
                           {"invert_normals", offline},
                           {"invert_matrices", offline}}}};
}

Float3 decoded(Kind kind, const Float3& texel) {
  if (kind == Kind::normal) {
    return aniso::decode_normal<Expr>({texel.x, texel.y});
  }
  return kind == Kind::anisotropy ? aniso::decode_matrix(texel) : texel;
}

expr::FunctionPtr layers_function(const Material& material) {
  const Kind kind = material.kind;
  const std::vector<Layer>& layers = material.layers;
  checked("the number of layers", static_cast<double>(layers.size()), closed(1, 3));
  return define(
      "layers", about("The detail, from each tile's sample. An absent layer's is ignored."),
      "texel0, texel1, texel2, masks",
      [&](const Float3& a, const Float3& b, const Float3& c, const Float3& masks) {
        const Float3 neutral = decoded(kind, splat<3>(Expr(0.5)));
        const auto value = [&](std::size_t i, const Float3& texel) {
          return i < layers.size() ? layer_value(material, layers[i], texel) : neutral;
        };
        const Float3 used{masks.x, layers.size() > 1 ? masks.y : Expr(0.0),
                          layers.size() > 2 ? masks.z : Expr(0.0)};
        LET(mean, mix_layers(value(0, a), value(1, b), value(2, c), used, neutral));
        return kind == Kind::normal ? normalize(Float3{mean.x, mean.y, max(mean.z, 1e-4)}) : mean;
      });
}

expr::FunctionPtr blend_function(const Material& material) {
  const Kind kind = material.kind;
  validated<Settings>(material);
  return define(
      "blend", about("The synthesised map's sample over the detail, in the blend's space."),
      "texel, detail", [&](const Float3& texel, const Float3& detail) {
        const Float3 s = decoded(kind, texel);
        if (!material.is_overlay()) {
          return kind == Kind::normal ? blend_normals(s, detail)
                                      : blend_matrices(s, detail, Expr(material.beta));
        }
        return per_lane(material.op == Operator::smooth ? smooth_overlay<Expr> : overlay<Expr>, s,
                        detail);
      });
}

expr::Header material_header(std::string name, const Material& material, bool v_is_up) {
  const std::vector<Layer>& layers = material.layers;
  const bool decodes_srgb = material.is_colour() && !material.is_linear;
  const auto mixed = layers_function(material);
  const auto blend = blend_function(material);
  const auto shade = define(
      "shade",
      about("Linear colour, gloss, the normal or the matrix. `texel` is the synthesised map at uv, "
            "and texel0 is tile 0 at uv0(uv). Pass 1 for a layer that has no mask."),
      "texel, texel0, texel1, texel2, masks",
      [&](const Float3& s, const Float3& a, const Float3& b, const Float3& c, const Float3& masks) {
        LET(value, expr::invoke<Float3>(blend, s, expr::invoke<Float3>(mixed, a, b, c, masks)));
        return decodes_srgb ? per_lane(srgb_to_linear<Expr>, value) : value;
      });
  std::vector<expr::Formula> formulas = expr::formulas_of(domains(), mixed, blend, shade);
  const auto downwards = [&](const Vec2<Expr>& uv) {
    return v_is_up ? Vec2<Expr>{uv.x, 1.0 - uv.y} : uv;
  };
  std::vector<std::string> start_with;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    start_with.push_back(std::format("uv{}", i));
    formulas.emplace_back(
        define(start_with.back(), about("Where to sample this layer's tile, which repeats."), "uv",
               [&](const Vec2<Expr>& uv) { return downwards(layers[i].placement(downwards(uv))); }),
        domains());
  }
  start_with.emplace_back("shade");
  std::string summary = std::format(
      "A map of {} over tiling detail, blended on {} values. Load each texture in its file's own "
      "format, sample it trilinearly, and pass the samples to shade.",
      names_of(material.kind).at(static_cast<std::size_t>(material.kind)),
      material.is_linear ? "linear" : "encoded");
  return {.name = std::move(name),
          .summary = std::move(summary),
          .formulas = std::move(formulas),
          .start_with = std::move(start_with)};
}

std::vector<expr::Formula> shader_formulas() { return products().header.formulas; }

}  // namespace shadefit::detail_maps
