#include "shadefit/detail/blend.h"
#include "shadefit/detail/compile.h"

namespace shadefit::detail_maps {
namespace {

using expr::define;
using expr::Domain;
using Float3 = Vec3<Expr>;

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

Float3 decoded(Kind kind, const Float3& texel) {
  if (kind == Kind::colour) {
    return texel;
  }
  return kind == Kind::normal ? aniso::decode_normal<Expr>({texel.x, texel.y})
                              : aniso::decode_matrix(texel);
}

/// A turned tile turns its normals and matrices too.
Float3 layer_value(Kind kind, bool green_is_down, const Layer& layer, const Float3& texel) {
  Float3 v = decoded(kind, texel);
  if (kind == Kind::colour && layer.hsv != Layer{}.hsv) {
    return adjust_hsv<Expr>(v, layer.hsv[0], layer.hsv[1], layer.hsv[2]);
  }
  if (kind == Kind::colour || layer.placement.rotation == 0.0) {
    return v;
  }
  const double c = cos(layer.placement.rotation);
  const double s = (green_is_down ? -1 : 1) * sin(layer.placement.rotation);
  if (kind == Kind::normal) {
    return {c * v.x - s * v.y, s * v.x + c * v.y, v.z};
  }
  return {c * c * v.x - 2 * c * s * v.y + s * s * v.z, c * s * (v.x - v.z) + (c * c - s * s) * v.y,
          s * s * v.x + 2 * c * s * v.y + c * c * v.z};
}

expr::About about(const char* summary) {
  return {summary, expr::Provenance::reconstructed, "Patry 2020"};
}

}  // namespace

std::vector<expr::Formula> shader_formulas() {
  return expr::formulas_of(domains(), overlay<Expr>, smooth_overlay<Expr>, invert_overlay<Expr>,
                           invert_smooth_overlay<Expr>, blend_normals<Expr>, invert_normals<Expr>,
                           blend_matrices<Expr>, invert_matrices<Expr>, srgb_to_linear<Expr>,
                           linear_to_srgb<Expr>, adjust_hsv<Expr>, mix_layers<Expr>);
}

std::vector<expr::Formula> material_formulas(Kind kind, Operator op, double beta, bool decodes_srgb,
                                             bool green_is_down, const std::vector<Layer>& layers) {
  checked("the number of layers", static_cast<double>(layers.size()), closed(1, 3));
  const auto mixed = define(
      "layers", about("The detail, from each tile's sample. An absent layer's is ignored."),
      "texel0, texel1, texel2, masks",
      [&](const Float3& a, const Float3& b, const Float3& c, const Float3& masks) {
        const Float3 neutral = decoded(kind, splat<3>(Expr(0.5)));
        const auto value = [&](std::size_t i, const Float3& texel) {
          return i < layers.size() ? layer_value(kind, green_is_down, layers[i], texel) : neutral;
        };
        const Float3 used{masks.x, layers.size() > 1 ? masks.y : Expr(0.0),
                          layers.size() > 2 ? masks.z : Expr(0.0)};
        LET(mean, mix_layers(value(0, a), value(1, b), value(2, c), used, neutral));
        return kind == Kind::normal ? normalize(Float3{mean.x, mean.y, max(mean.z, 1e-4)}) : mean;
      });
  const auto blend = define(
      "blend", about("The synthesised map's sample over the detail, in the blend's space."),
      "texel, detail", [&](const Float3& texel, const Float3& detail) {
        const Float3 s = decoded(kind, texel);
        if (kind != Kind::colour) {
          return kind == Kind::normal ? blend_normals(s, detail)
                                      : blend_matrices(s, detail, Expr(beta));
        }
        return per_lane(op == Operator::smooth ? smooth_overlay<Expr> : overlay<Expr>, s, detail);
      });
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
  for (std::size_t i = 0; i < layers.size(); ++i) {
    formulas.emplace_back(
        define("uv" + std::to_string(i), about("Where to sample this layer's tile, which repeats."),
               "uv", [&](const Vec2<Expr>& uv) { return layers[i].placement(uv); }),
        domains());
  }
  return formulas;
}

}  // namespace shadefit::detail_maps
