#include "shadefit/fuzz/shaders.h"

#include <format>

#include "fuzz/domains.h"
#include "shadefit/fuzz/sheen.h"
#include "shadefit/products/products.h"

namespace shadefit::fuzz {

using expr::Domain;
using expr::Provenance;

expr::Domains shader_domains(const Range& densities) {
  return {
      {"alpha", shape_range(Phase::sggx)},
      {"k", shape_range(Phase::schlick)},
      {"density", Domain(densities).typically(0, min(densities.high, 2.0))},
      {"roughness", Domain(closed(0.07, 1)).typically(0.2, 1)},
      {"tilt", closed(0, 0.5 * kPi)},
      {"g_integral.n_dot_v", closed(0, 1)},
      {"g_fit.n_dot_v", closed(0, 1)},
      {"p_s_quadratic.n_dot_u", closed(0, 1)},
      {"s_diagonal", Domain(above(0)).typically(0.05, 1)},
      {"n, t, u, v, smooth_n", expr::unit_vector()},
      {"n_dot_u, n_dot_v, t_dot_u, t_dot_n, u_dot_v, cosine", closed(-1, 1)},
      {"spread, xi, r, softness, to_base, mean_to_base, returned, p_e, q, fuzziness, wrap, "
       "base_albedo",
       closed(0, 1)},
      {"albedo, radiance, base_brdf, phase, brightness", Domain(at_least(0)).typically(0, 2)},
      {"comb, sh_0, sh_x, sh_y, sh_z, linear_terms, quadratic_terms", Domain().typically(-1, 1)},
      {"s_xy_xz_yz", Domain().typically(-0.2, 0.2)},
      {"g, schlick_phase.k, sample_schlick.k",
       Domain(Range{-1, 1, true, true}).typically(-0.95, 0.95)},
  };
}

std::vector<expr::Formula> shader_formulas() {
  return expr::formulas_of(
      shader_domains(), alpha_from_spread<Expr>, k_from_spread<Expr>, isotropic_phase<Expr>,
      sample_sphere<Expr>, henyey_greenstein_phase<Expr>, sample_henyey_greenstein<Expr>,
      schlick_phase<Expr>, sample_schlick<Expr>, sggx_phase<Expr>, sample_sggx<Expr>,
      sggx_fibre_phase<Expr>, sample_sggx_fibre<Expr>, schlick_fibre_phase<Expr>, p_s<Expr>,
      p_s_quadratic(), transmittance<Expr>, layer_response<Expr>, fibre_direction<Expr>,
      softened_normal<Expr>, direct_terms<Expr>, direct_light<Expr>, brdf<Expr>,
      mean_radiance<Expr>, ambient_terms<Expr>, wrapped_cosine<Expr>, deferred_terms<Expr>,
      single_scattering<Expr>, charlie_sheen<Expr>);
}

std::vector<expr::Formula> reference_formulas() {
  return expr::formulas_of(shader_domains(), g_integral<Expr>, q_integral<Expr>);
}

template <class T>
struct SlabFrame {
  T tilt, azimuth;
  Vec3<T> u, v;
  SHADER_STRUCT(SlabFrame, tilt, azimuth, u, v);
};

expr::Formula slab_frame() {
  const auto about_normal = [](Float3 n, Float3 t, Float3 u, Float3 v) {
    const Frame<Expr> frame = frame_about(n);
    const auto local = [&](Float3 w) {
      return normalize(Vec3<Expr>{dot(w, frame.u), dot(w, frame.v), dot(w, n)});
    };
    const Vec3<Expr> axis = local(t);
    return SlabFrame<Expr>{safe_acos(axis.z), atan2(axis.y, axis.x + 1e-30), local(u), local(v)};
  };
  return {define("walk", {}, "n, t, u, v", about_normal), shader_domains()};
}

SharedFits::SharedFits(double max_density)
    : g(fit_g(max_density)),
      q(fit_q(max_density)),
      mean_p_s(fit_mean_p_s()),
      schlick_normalisation(fit_schlick_normalisation()),
      formulas{q.formula(), mean_p_s.formula(), schlick_normalisation.formula()} {
  const auto ambient_light =
      define("ambient_light",
             {std::format("Ambient light on SGGX fibres; every argument may vary per pixel. {}",
                          kAmbientUse),
              Provenance::reconstructed, "Patry 2020, with our P_s and fits"},
             "n, t, v, radiance, albedo, density, alpha",
             [&](Float3 n, Float3 t, Float3 v, Float3 radiance, Float3 albedo, const Expr& density,
                 const Expr& alpha) {
               LET(n_dot_v, dot(n, v));
               LET(t_dot_n, dot(t, n));
               LET(to_base, p_s(n_dot_v, dot(t, v), t_dot_n, alpha));
               LET(unscattered, invoke(formula_named(formulas, q.name).function(), density));
               LET(mean_to_base,
                   invoke(formula_named(formulas, mean_p_s.name).function(), alpha, abs(t_dot_n)));
               LET(facing, saturate(n_dot_v));
               LET(p_e, transmittance(facing, density));
               LET(returned, invoke(g_given_p_e(g), facing, density, p_e) * (1.0 - to_base));
               return ambient_terms(radiance, albedo, returned, p_e, unscattered, mean_to_base);
             });
  const expr::Domains fitted = shader_domains(closed(0, max_density));
  formulas.emplace_back(g_given_p_e(g), fitted);
  formulas.emplace_back(ambient_light, fitted);
}

}  // namespace shadefit::fuzz
