#include "shadefit/skin/shaders.h"

namespace shadefit::skin {
namespace {

expr::Domains domains() {
  using expr::Domain;
  expr::Domains all{
      {"n", expr::unit_vector()},
      {"unorm", closed(0, 1)},
      {"max_curvature", Domain(above(0)).typically(0.05, 2).by_default(1).per_material()}};
  for (const char* name :
       {"tensor", "step", "normal", "mean_normal", "tangent", "band_0", "band_1", "band_2"}) {
    all[name] = Domain().typically(-1, 1);
  }
  for (const char* name : {"l_dot_t", "l_dot_b", "z_1", "z_2"}) {
    all[name] = closed(-1, 1);
  }
  return all;
}

}  // namespace

std::vector<expr::Formula> shader_formulas() {
  return expr::formulas_of(domains(), unpack_curvature<Expr>, directional_curvature<Expr>,
                           slope_curvature<Expr>, ambient_light<Expr>);
}

std::vector<expr::Formula> mesh_formulas() {
  return expr::formulas_of(domains(), principal_curvatures<Expr>, principal_direction<Expr>,
                           shape_operator<Expr>, in_tangent_frame<Expr>, pack_tensor<Expr>,
                           pack_scattering<Expr>);
}

}  // namespace shadefit::skin
