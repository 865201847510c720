// One material's functions in the model of Patry 2020, and in its deferred variant.
#include <format>
#include <stdexcept>

#include "fuzz/domains.h"
#include "fuzz/sheen_material.h"
#include "fuzz/sheen_model.h"
#include "shadefit/eval/integral.h"
#include "shadefit/math/quadrature.h"

namespace shadefit::fuzz {
namespace {

using expr::Provenance;

double normalisation_of(const Fibres& fibres) {
  return fibres.phase == Phase::sggx ? 1.0 : schlick_fibre_normalisation({{fibres.shape}})[0][0];
}

Expr phase_of(const Fibres& fibres, Float3 u, Float3 v, Float3 t) {
  return fibres.phase == Phase::sggx
             ? sggx_fibre_phase(u, v, t, Expr(fibres.shape))
             : schlick_fibre_phase(u, v, t, Expr(fibres.shape), Expr(normalisation_of(fibres)));
}

Vec3<Expr> direction_of(const Fibres& fibres, Float3 n, Float3 comb) {
  return fibres.tilt == 0.0 ? n : fibre_direction(n, comb, Expr(fibres.tilt));
}

expr::FunctionPtr add_named(const Material& material, fit::Contest contest, Products& out) {
  contest.ours.name = material.name + "_" + contest.ours.name;
  return out.add(std::move(contest));
}

ToBase add_p_s(const Material& material, const Fibres& fibres, Products& out) {
  if (material.p_s == Tier::exact) {
    return [fibres](const Expr& n_dot_w, const Expr& t_dot_w) {
      return p_s(n_dot_w, t_dot_w, Expr(cos(fibres.tilt)), Expr(fibres.shape));
    };
  }
  const auto fitted = [&](Form form) {
    return fit_p_s(fibres.phase, fibres.shape, fibres.tilt, form);
  };
  fit::Fit quadratic = fitted(Form::published);
  expr::FunctionPtr function;
  if (material.p_s == Tier::refined) {
    function = add_named(material, {fitted(Form::refined), quadratic}, out);
  } else {
    quadratic.name = material.name + "_" + quadratic.name;
    function = out.add(quadratic);
  }
  return [function](const Expr& n_dot_w, const Expr& t_dot_w) {
    return invoke(function, n_dot_w, t_dot_w);
  };
}

expr::FunctionPtr talk_direct_light(const Material& material, const Fibres& fibres,
                                    const ToBase& to_base) {
  return define(
      material.name + "_direct_light",
      about_material(material, "One light", kDirectUse, Provenance::reconstructed, "Patry 2020"),
      "n, comb, u, v, albedo, base_albedo",
      [&](Float3 n, Float3 comb, Float3 u, Float3 v, Float3 albedo, Float3 /*base*/) {
        LET(t, direction_of(fibres, n, comb));
        LET(n_dot_u, saturate(dot(n, u)));
        LET(phase, phase_of(fibres, u, v, t));
        LET(downwards, to_base(n_dot_u, dot(t, u)));
        return direct_terms(n_dot_u, dot(n, v), albedo, Expr(fibres.density), phase, downwards);
      });
}

expr::FunctionPtr talk_ambient_light(const Material& material, const Fibres& fibres,
                                     const ToBase& to_base, double max_density, Products& out) {
  static const fit::Fit usual_g = fit_g(Settings{}.max_density);
  const fit::Fit g = max_density == Settings{}.max_density ? usual_g : fit_g(max_density);
  // G has reached its limit long before the end of the widest range.
  Fibres within = fibres;
  within.density = min(fibres.density, max_density);
  expr::FunctionPtr fitted;
  if (material.ambient == Ambient::fitted) {
    const Form form = material.p_s == Tier::published ? Form::published : Form::refined;
    fitted = add_named(
        material, {fit_ambient(within, g, form), assess_split_ambient(within, g, to_base)}, out);
  }
  const double mean_to_base = mean_p_s(fibres.phase, {{fibres.shape}, {fibres.tilt}})[0][0];
  out.constants.push_back({material.name + "_q", q_integral(fibres.density)});
  out.constants.push_back({material.name + "_mean_p_s", mean_to_base});
  return define(
      material.name + "_ambient_light",
      about_material(material, "Ambient light", kAmbientUse,
                     fitted ? Provenance::ours : Provenance::reconstructed,
                     fitted ? "the layer of Patry 2020, with its integral fitted" : "Patry 2020"),
      "n, comb, v, radiance, albedo, base_albedo",
      [&](Float3 n, Float3 comb, Float3 v, Float3 radiance, Float3 albedo, Float3 /*base*/) {
        LET(t_dot_v, dot(direction_of(fibres, n, comb), v));
        LET(n_dot_v, saturate(dot(n, v)));
        LET(p_e, transmittance(n_dot_v, Expr(fibres.density)));
        LET(returned, fitted ? invoke(fitted, n_dot_v, t_dot_v)
                             : invoke(g_given_p_e(g), n_dot_v, Expr(within.density), p_e) *
                                   (1.0 - to_base(n_dot_v, t_dot_v)));
        return ambient_terms(radiance, albedo, returned, p_e, Expr(q_integral(fibres.density)),
                             Expr(mean_to_base));
      });
}

/// The deferred layer's light under a uniform sky, over n_dot_v, for fibres along the normal.
fit::Fit fit_deferred_sky(const Material& material, const Fibres& fibres) {
  // Wrapped light reaches below the horizon. The nodes are its cosine, and its azimuth from v.
  const QuadratureRule polar = gauss_legendre(96, -material.wrap, 1.0);
  const QuadratureRule around = midpoint_rule(48, 0.0, kPi);
  Columns nodes = tensor_grid({polar.nodes, around.nodes});
  nodes.push_back(tensor_grid({polar.weights, around.nodes})[0]);
  fit::Problem problem{
      .name = material.name + "_sky",
      .about = {"What the deferred layer of white fibres returns of a uniform sky.",
                Provenance::ours, "a fit to the integral of its direct light"},
      .inputs = {{"n_dot_v", closed(0, 1)}},
      .parameters = fit::parameters_starting_at({0.5, 0, 0, 0, 0}, closed(-99, 99))};
  problem.parameters.push_back({"c5", closed(0, 1e4), 1.0});
  problem.target = expr::integral(nodes, 1, [&](const Exprs& node, const Exprs& x) {
    const Expr sine = safe_sqrt(1.0 - square(node[0]));
    const Vec3<Expr> u{sine * cos(node[1]), sine * sin(node[1]), node[0]};
    const Vec3<Expr> v{safe_sqrt(1.0 - square(x[0])), 0.0, x[0]};
    return Exprs{
        2.0 * around.weights[0] * node[2] * phase_of(fibres, u, v, {0.0, 0.0, 1.0}) *
        layer_response(wrapped_cosine(node[0], Expr(material.wrap)), x[0], Expr(fibres.density))};
  });
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(height, sqrt(x[0]));
    return Exprs{saturate(polynomial(height, std::span(c).first(5)) / (1.0 + c[5] * x[0]))};
  };
  return fit::solve(problem, {.power = 16, .starts = 1, .grid = 48, .probes = 128});
}

}  // namespace

void add_talk(const Material& material, Wanted wanted, double max_density, Products& out) {
  const Fibres fibres = fibres_of(material, material.phase);
  if (material.p_s == Tier::exact && material.phase == Phase::schlick) {
    throw std::invalid_argument(
        "Schlick fibres have no exact P_s: use the refined or published form");
  }
  const ToBase to_base = add_p_s(material, fibres, out);
  if (wanted.direct) {
    out.header.formulas.emplace_back(talk_direct_light(material, fibres, to_base),
                                     shader_domains());
  }
  if (wanted.ambient) {
    const auto ambient = talk_ambient_light(material, fibres, to_base, max_density, out);
    out.header.formulas.emplace_back(ambient, shader_domains());
  }
}

void add_deferred(const Material& material, Products& out) {
  const Fibres fibres = fibres_of(material, material.phase);
  const auto direct =
      define(material.name + "_diffuse",
             about_material(material, "Deferred diffuse times cosine",
                            "It replaces albedo / pi * saturate(n.u). `t` is the vertex normal.",
                            Provenance::reconstructed, "Patry 2020"),
             "n, t, u, v, albedo, fuzziness",
             [&](Float3 n, Float3 t, Float3 u, Float3 v, Float3 albedo, const Expr& fuzziness) {
               LET(phase, phase_of(fibres, u, v, t));
               return deferred_terms(dot(n, u), dot(n, v), albedo, fuzziness, Expr(fibres.density),
                                     Expr(material.brightness), Expr(material.wrap), phase);
             });
  const expr::FunctionPtr sky = out.add(fit_deferred_sky(material, fibres));
  const auto ambient = define(
      material.name + "_ambient_diffuse",
      about_material(material, "Deferred ambient light",
                     "It replaces the albedo in ambient diffuse light.", Provenance::ours,
                     "the deferred variant of Patry 2020, integrated over the sky"),
      "n, v, albedo, fuzziness", [&](Float3 n, Float3 v, Float3 albedo, const Expr& fuzziness) {
        LET(fuzz, material.brightness * invoke(sky, saturate(dot(n, v))));
        return albedo * lerp(Expr(1.0), fuzz, fuzziness);
      });
  out.header.formulas.append_range(expr::formulas_of(shader_domains(), direct, ambient));
}

}  // namespace shadefit::fuzz
