#include "shadefit/aniso/shaders.h"

#include "shadefit/aniso/engines.h"
#include "shadefit/aniso/ggx.h"

namespace shadefit::aniso {

std::vector<expr::Formula> shader_formulas() {
  using expr::Domain;
  expr::Domains domains{{"angle", Domain().typically(-kPi, kPi).by_default(0)},
                        {"matrix", closed(-1, 1)}};
  const auto add = [&](std::string_view names, const Domain& domain) {
    for (const std::string& name : expr::split_names(names)) {
      domains[name] = domain;
    }
  };
  add("n, h, w, u, v, normal, tangent, bitangent", expr::unit_vector());
  add("alpha_t, alpha_b, texel, normal_texel, matrix_texel", closed(0, 1));
  add("alpha_t_sq, alpha_b_sq, alpha_product",
      Domain(left_open(0, 1)).typically(square(kMinAlpha), 1));
  return expr::formulas_of(
      domains, matrix_of<Expr>, encode_matrix<Expr>, decode_matrix<Expr>, decode_normal<Expr>,
      frame_of<Expr>, principal_axes<Expr>, decode<Expr>, to_lobe_frame<Expr>,
      ggx_distribution<Expr>, projected_area<Expr>, smith_masking<Expr>, smith_visibility<Expr>,
      highlight<Expr>, gltf_parameters<Expr>, kulla_parameters<Expr>, isotropic_roughness<Expr>);
}

}  // namespace shadefit::aniso
