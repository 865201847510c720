#include "shadefit/aniso/products.h"

#include "shadefit/aniso/engines.h"
#include "shadefit/aniso/ggx.h"

namespace shadefit::aniso {

Products products() {
  using expr::Domain;
  expr::Domains domains{{"angle", Domain().typically(-kPi, kPi).by_default(0)},
                        {"matrix", closed(-1, 1)}};
  const auto add = [&](std::string_view names, const Domain& domain) {
    for (const std::string& name : expr::split_names(names)) {
      domains[name] = domain;
    }
  };
  add("n, h, w, u, v, normal, tangent, bitangent", expr::unit_vector());
  add("alpha_t, alpha_b, texel, normal_texel, matrix_texel, compact_texel", closed(0, 1));
  add("alpha_t_sq, alpha_b_sq, alpha_product",
      Domain(left_open(0, 1)).typically(square(kMinAlpha), 1));
  auto formulas = expr::formulas_of(
      domains, matrix_of<Expr>, encode_matrix<Expr>, decode_matrix<Expr>, decode_normal<Expr>,
      frame_of<Expr>, principal_axes<Expr>, decode<Expr>, encode_compact<Expr>, compact_axes<Expr>,
      decode_compact<Expr>, to_lobe_frame<Expr>, ggx_distribution<Expr>, projected_area<Expr>,
      smith_masking<Expr>, smith_visibility<Expr>, highlight<Expr>, gltf_parameters<Expr>,
      kulla_parameters<Expr>, isotropic_roughness<Expr>);
  const std::string writing = "For tools that write these maps. shadefit aniso does it for you.";
  const std::string stock = "For handing a decoded matrix to an engine's own specular term.";
  return {{.name = "aniso",
           .summary = "Anisotropic GGX from filtered maps, after Patry 2020, Samurai Shading in "
                      "Ghost of Tsushima. Sample the normal and matrix maps that shadefit aniso "
                      "writes, with any filter and as linear data. Pass the two samples to decode, "
                      "and its result to highlight or to the GGX terms. For the compact map, use "
                      "decode_compact.",
           .formulas = std::move(formulas),
           .start_with = {"decode", "decode_compact", "highlight"},
           .specialised = {{"matrix_of", writing},
                           {"encode_matrix", writing},
                           {"encode_compact", writing},
                           {"gltf_parameters", stock},
                           {"kulla_parameters", stock},
                           {"isotropic_roughness", stock}}}};
}

}  // namespace shadefit::aniso
