#include "shadefit/fuzz/shaders.h"

#include <fmt/core.h>

#include <stdexcept>

#include "shadefit/fuzz/layer.h"

namespace shadefit::fuzz {
namespace {

using expr::define;
using expr::Domain;
using expr::invoke;
using expr::Provenance;
using Float3 = const Vec3<Expr>&;

expr::Domains domains(const Range& densities = at_least(0)) {
  expr::Domains all{
      {"alpha", shape_range(Phase::sggx)},
      {"k", shape_range(Phase::schlick)},
      {"density", Domain(densities).typically(0, min(densities.high, 2.0))},
      {"tilt", closed(0, 0.5 * kPi)},
      {"g_integral.n_dot_v", closed(0, 1)},
      {"g_fit.n_dot_v", closed(0, 1)},
      {"p_s_quadratic.n_dot_u", closed(0, 1)},
      {"s_diagonal", Domain(above(0)).typically(0.05, 1)},
  };
  const auto add = [&](std::string_view names, const Domain& domain) {
    for (const std::string& name : expr::split_names(names)) {
      all[name] = domain;
    }
  };
  add("n, t, u, v, smooth_n", expr::unit_vector());
  add("n_dot_u, n_dot_v, t_dot_u, t_dot_n, cosine", closed(-1, 1));
  add("spread, xi, r, softness, to_base, mean_to_base, returned, p_e, q, fuzziness, wrap",
      closed(0, 1));
  add("albedo, radiance, base_brdf, phase, brightness", Domain(at_least(0)).typically(0, 2));
  add("comb, sh_0, sh_x, sh_y, sh_z, linear_terms, quadratic_terms", Domain().typically(-1, 1));
  add("s_xy_xz_yz", Domain().typically(-0.2, 0.2));
  add("g, schlick_phase.k, sample_schlick.k",
      Domain(Range{-1, 1, true, true}).typically(-0.95, 0.95));
  return all;
}

/// Ambient light by the talk's split, given P_s towards the viewer.
Shading<Expr> split_ambient(const SharedFits& shared, const Expr& n_dot_v, const Expr& to_base,
                            Float3 radiance, Float3 albedo, const Expr& density, const Expr& q,
                            const Expr& mean_to_base) {
  LET(p_e, transmittance(n_dot_v, density));
  LET(returned, invoke(g_given_p_e(shared.g), n_dot_v, density, p_e) * (1.0 - to_base));
  return ambient_terms(radiance, albedo, returned, p_e, q, mean_to_base);
}

constexpr const char* kAmbientUse =
    "The colour is scattered + base_attenuation * (the base's ambient diffuse and specular). "
    "`radiance` comes from mean_radiance.";

/// What a material's functions are built from.
struct Fibres {
  Material material;
  double shape;
  double r;
  expr::FunctionPtr p_s_fit;

  [[nodiscard]] Vec3<Expr> direction(Float3 n, Float3 comb) const {
    return material.tilt == 0.0 ? n : fibre_direction(n, comb, Expr(material.tilt));
  }

  [[nodiscard]] Expr phase(Float3 u, Float3 v, Float3 t) const {
    return material.phase == Phase::sggx ? sggx_fibre_phase(u, v, t, Expr(shape))
                                         : schlick_fibre_phase(u, v, t, Expr(shape), Expr(r));
  }

  [[nodiscard]] Expr to_base(const Expr& n_dot_w, const Expr& t_dot_w) const {
    return p_s_fit ? invoke(p_s_fit, saturate(n_dot_w), t_dot_w)
                   : p_s(n_dot_w, t_dot_w, Expr(cos(material.tilt)), Expr(shape));
  }

  [[nodiscard]] expr::About about(std::string_view what, std::string_view use) const {
    return {fmt::format("{} on {}: density {:g}, spread {:g}, tilt {:.3g} degrees. {}", what,
                        material.name, material.density, material.spread,
                        material.tilt * 180.0 / kPi, use),
            Provenance::reconstructed, "Patry 2020"};
  }
};

expr::FunctionPtr direct_light_of(const Fibres& fibres) {
  return define(fibres.material.name + "_direct_light",
                fibres.about("One light",
                             "The fibres lean towards `comb`. The colour is light * (scattered + "
                             "base_attenuation * base BRDF * base cosine)."),
                "n, comb, u, v, albedo",
                [&](Float3 n, Float3 comb, Float3 u, Float3 v, Float3 albedo) {
                  LET(t, fibres.direction(n, comb));
                  LET(n_dot_u, dot(n, u));
                  LET(phase, fibres.phase(u, v, t));
                  LET(to_base, fibres.to_base(n_dot_u, dot(t, u)));
                  return direct_terms(n_dot_u, dot(n, v), albedo, Expr(fibres.material.density),
                                      phase, to_base);
                });
}

expr::FunctionPtr ambient_light_of(const Fibres& fibres, const SharedFits& shared, double q,
                                   double mean) {
  return define(fibres.material.name + "_ambient_light", fibres.about("Ambient light", kAmbientUse),
                "n, comb, v, radiance, albedo",
                [&](Float3 n, Float3 comb, Float3 v, Float3 radiance, Float3 albedo) {
                  LET(t, fibres.direction(n, comb));
                  LET(n_dot_v, saturate(dot(n, v)));
                  LET(to_base, fibres.to_base(n_dot_v, dot(t, v)));
                  return split_ambient(shared, n_dot_v, to_base, radiance, albedo,
                                       fibres.material.density, q, mean);
                });
}

expr::FunctionPtr deferred_diffuse_of(const Fibres& fibres) {
  const Material& m = fibres.material;
  return define(m.name + "_diffuse",
                fibres.about("Deferred diffuse times cosine",
                             "It replaces albedo / pi * saturate(n.u). `t` is the vertex normal."),
                "n, t, u, v, albedo, fuzziness",
                [&](Float3 n, Float3 t, Float3 u, Float3 v, Float3 albedo, const Expr& fuzziness) {
                  LET(phase, fibres.phase(u, v, t));
                  return deferred_terms(dot(n, u), dot(n, v), albedo, fuzziness, Expr(m.density),
                                        Expr(m.brightness), Expr(m.wrap), phase);
                });
}

void validate(const Material& material, const Range& densities) {
  checked("density", material.density, densities);
  checked("spread", material.spread, closed(0, 1));
  checked("tilt", material.tilt, closed(0, 0.5 * kPi));
  checked("brightness", material.brightness, at_least(0));
  checked("wrap", material.wrap, closed(0, 1));
  if (!material.form && material.phase == Phase::schlick) {
    throw std::invalid_argument(
        "Schlick fibres have no exact P_s: use the refined or published form");
  }
}

}  // namespace

std::vector<expr::Formula> shader_formulas() {
  return expr::formulas_of(
      domains(), alpha_from_spread<Expr>, k_from_spread<Expr>, isotropic_phase<Expr>,
      sample_sphere<Expr>, henyey_greenstein_phase<Expr>, sample_henyey_greenstein<Expr>,
      schlick_phase<Expr>, sample_schlick<Expr>, sggx_phase<Expr>, sample_sggx<Expr>,
      sggx_fibre_phase<Expr>, sample_sggx_fibre<Expr>, schlick_fibre_phase<Expr>, p_s<Expr>,
      p_s_quadratic(), transmittance<Expr>, layer_response<Expr>, fibre_direction<Expr>,
      softened_normal<Expr>, direct_terms<Expr>, direct_light<Expr>, brdf<Expr>,
      mean_radiance<Expr>, ambient_terms<Expr>, wrapped_cosine<Expr>, deferred_terms<Expr>);
}

std::vector<expr::Formula> reference_formulas() {
  return expr::formulas_of(domains(), g_integral<Expr>, q_integral<Expr>);
}

SharedFits::SharedFits(double max_density)
    : g(fit_g(max_density)),
      q(fit_q(max_density)),
      mean_p_s(fit_mean_p_s()),
      schlick_normalisation(fit_schlick_normalisation()),
      formulas{q.formula(), mean_p_s.formula(), schlick_normalisation.formula()} {
  const auto ambient_light =
      define("ambient_light",
             {fmt::format("Ambient light on SGGX fibres; every argument may vary per pixel. {}",
                          kAmbientUse),
              Provenance::reconstructed, "Patry 2020, with our P_s and fits"},
             "n, t, v, radiance, albedo, density, alpha",
             [&](Float3 n, Float3 t, Float3 v, Float3 radiance, Float3 albedo, const Expr& density,
                 const Expr& alpha) {
               LET(n_dot_v, dot(n, v));
               LET(t_dot_n, dot(t, n));
               LET(to_base, p_s(n_dot_v, dot(t, v), t_dot_n, alpha));
               LET(unscattered, invoke(formulas[0].function(), density));
               LET(mean_to_base, invoke(formulas[1].function(), alpha, abs(t_dot_n)));
               return split_ambient(*this, saturate(n_dot_v), to_base, radiance, albedo, density,
                                    unscattered, mean_to_base);
             });
  const expr::Domains fitted = domains(closed(0, max_density));
  formulas.emplace_back(g_given_p_e(g), fitted);
  formulas.emplace_back(ambient_light, fitted);
}

BakedMaterial::BakedMaterial(const Material& material, const SharedFits& shared) {
  validate(material, shared.q.inputs[0].range);
  const bool is_sggx = material.phase == Phase::sggx;
  const double spread = saturate(material.spread);
  Fibres fibres{material, is_sggx ? alpha_from_spread(spread) : k_from_spread(spread), 1.0,
                nullptr};
  const double q = q_integral(max(material.density, 0.0));
  const double mean = mean_p_s(material.phase, {{fibres.shape}, {material.tilt}})[0][0];
  const auto add_constant = [&](const char* name, double value) {
    constants.push_back({fmt::format("{}_{}", material.name, name), value,
                         constants.empty() ? "The material " + material.name + "." : ""});
  };
  add_constant("density", material.density);
  add_constant(is_sggx ? "alpha" : "k", fibres.shape);
  add_constant("tilt", material.tilt);
  add_constant("q", q);
  add_constant("mean_p_s", mean);
  if (!is_sggx) {
    add_constant("r", fibres.r = schlick_fibre_normalisation({{fibres.shape}})[0][0]);
  }

  if (material.form) {
    p_s = fit_p_s(material.phase, fibres.shape, material.tilt, *material.form);
    p_s->name = material.name + "_p_s";
    fibres.p_s_fit = formulas.emplace_back(p_s->formula()).function();
  }
  const expr::Domains all = domains();
  formulas.emplace_back(direct_light_of(fibres), all);
  formulas.emplace_back(ambient_light_of(fibres, shared, q, mean), all);
  if (material.deferred) {
    formulas.emplace_back(deferred_diffuse_of(fibres), all);
  }
}

}  // namespace shadefit::fuzz
