#include "shadefit/wet/reference.h"

#include "shadefit/eval/formula.h"
#include "shadefit/eval/integral.h"
#include "shadefit/math/interpolation.h"
#include "shadefit/math/quadrature.h"
#include "shadefit/optics/reference.h"
#include "shadefit/slab/half_space.h"
#include "shadefit/wet/film.h"
#include "shadefit/wet/material.h"

namespace shadefit::wet {
namespace {

/// Over a cosine, with its nodes gathered at 0, where the integrands are not smooth.
const QuadratureRule& cosine_rule() {
  static const QuadratureRule rule = [] {
    QuadratureRule made = gauss_legendre(48, 0.0, 1.0);
    for (std::size_t i = 0; i < made.nodes.size(); ++i) {
      made.weights[i] *= 2.0 * made.nodes[i];
      made.nodes[i] *= made.nodes[i];
    }
    return made;
  }();
  return rule;
}

double spherical_albedo(double omega) {
  const auto& [nodes, weights] = cosine_rule();
  static const expr::Tape tape =
      expr::lower(*expr::define("h", {}, "cosine, omega", slab::chandrasekhar_h));
  const Column h = expr::evaluate_columns(tape, {nodes}, Column{omega})[0];
  double moment = 0.0;
  for (std::size_t i = 0; i < h.size(); ++i) {
    moment += weights[i] * nodes[i] * h[i];
  }
  return 1.0 - 2.0 * sqrt(1.0 - omega) * moment;
}

/// With s = sqrt(1 - omega), albedo = (1 - s) P(s) and s = (1 - albedo) Q(albedo).
struct AlbedoCurve {
  static constexpr std::size_t kTerms = 13;
  std::array<double, kTerms> p = chebyshev_interpolant<kTerms>(
      [](double s) { return spherical_albedo(1.0 - s * s) / (1.0 - s); }, 0.0, 1.0);
  std::array<double, kTerms> q = chebyshev_interpolant<kTerms>(
      [this](double albedo) {
        double low = 0.0;
        double high = 1.0;
        while (high - low > 1e-15) {
          const double s = 0.5 * (low + high);
          ((1.0 - s) * polynomial(s, p) > albedo ? low : high) = s;
        }
        return low / (1.0 - albedo);
      },
      0.0, 1.0);

  /// So that black and white stay exact.
  AlbedoCurve() { p[0] = q[0] = 1.0; }
};

const AlbedoCurve& albedo_curve() {
  static const AlbedoCurve curve;
  return curve;
}

/// Grains that scatter with the mean cosine g act like isotropic ones that scatter 1 - g as often.
Expr grain_albedo(const Expr& dry, const Expr& g) {
  const Expr isotropic = saturate(1.0 - square((1.0 - dry) * polynomial(dry, albedo_curve().q)));
  return saturate(isotropic / (1.0 - g + g * isotropic));
}

}  // namespace

Columns film_constants(const Columns& points) {
  return pointwise(2, [](std::span<const double> in, std::span<double> out) {
    const double liquid = checked("n_liquid", in[0], kLiquidIndices);
    const double solid = checked("n_solid", in[1], kSolidIndices);
    out[0] = optics::mean_fresnel(1.0 / liquid);
    out[1] = (1.0 - optics::mean_fresnel(solid / liquid)) / (1.0 - optics::mean_fresnel(solid));
  })(points);
}

Columns film_shares(const Columns& points) {
  check_all("n_liquid", points.at(0), kLiquidIndices);
  check_all("tau", points.at(1), at_least(0));
  // Light that can leave is integrated over its cosine in the air, and the rest over its own.
  static const Target shares = expr::integral(
      {cosine_rule().nodes, cosine_rule().weights}, 2, [](const Exprs& node, const Exprs& p) {
        const Expr& n = p[0];
        const Expr weight = 2.0 * node[0] * node[1];
        const Expr reflected = optics::fresnel_dielectric(node[0], n);
        const Expr survives = exp(-p[1] / refracted_cosine(node[0], n));
        const Expr critical = refracted_cosine(Expr(0.0), n);
        return Exprs{weight * (reflected * square(survives / n) +
                               (1.0 - 1.0 / (n * n)) * exp(-2.0 * p[1] / (critical * node[0]))),
                     weight * (1.0 - reflected) * survives / (n * n)};
      });
  return shares(points);
}

Expr porous_albedo(const Expr& dry, const Expr& k) {
  const AlbedoCurve& curve = albedo_curve();
  const Expr s = (1.0 - dry) * polynomial(dry, curve.q);
  const Expr wet_s = s / sqrt(s * s + k * max(1.0 - s * s, 0.0));
  return saturate((1.0 - wet_s) * polynomial(wet_s, curve.p));
}

expr::Domains domains() {
  using expr::Domain;
  return expr::Domains({
      {"dry, wet, albedo, submerged, escaping, wetness, flood, roughness, f0, metalness, porosity, "
       "occlusion, height, mask, crack_level, puddle_level, cosine, omega, coat_roughness",
       closed(0, 1)},
      {"n_dot_l, n_dot_v", Domain(closed(0, 1)).typically(0.01, 1)},
      {"l_dot_v", closed(-1, 1)},
      {"g, g_dry, g_wet", Domain(closed(-0.99, 0.99)).typically(0, 0.96).per_material()},
      {"normal, water_normal", Domain().typically(-1, 1)},
      {"trapped", Domain(right_open(0, 1)).typically(0, 0.9).per_material()},
      {"contact", Domain(closed(0.1, 1.9)).per_material()},
      {"k", Domain(closed(1e-4, 1e4)).typically(0.05, 1).per_material()},
      {"n_liquid", Domain(kLiquidIndices).typically(1.1, 2).per_material()},
      {"tau, base_brdf", Domain(at_least(0)).typically(0, 2)},
      {"alpha", Domain(closed(1e-6, 1)).typically(0.05, 1)},
      {"time, half_time", Domain(at_least(0)).typically(0, 60)},
      {"softness", Domain(above(0)).typically(0.5, 10)},
  });
}

std::vector<expr::Formula> reference_formulas() {
  const auto directional = [](const Expr& cosine, const Expr& submerged, const Expr& n_liquid,
                              const Expr& tau, const Expr& trapped, const Expr& escaping) {
    return optics::fresnel_dielectric(cosine, n_liquid) + film_transmission(cosine, n_liquid, tau) *
                                                              submerged * escaping /
                                                              (1.0 - submerged * trapped);
  };
  return expr::formulas_of(
      domains(),
      expr::define("chandrasekhar_h",
                   {"The H function of isotropic scattering with the albedo omega, to 1e-8.",
                    expr::Provenance::published, "Chandrasekhar 1950, by quadrature"},
                   "cosine, omega", slab::chandrasekhar_h),
      expr::define("grain_albedo",
                   {"The single-scattering albedo of grains whose half-space has the albedo `dry`.",
                    expr::Provenance::published, "the similarity relation of van de Hulst 1974"},
                   "dry, g", grain_albedo),
      expr::define("porous_albedo", {}, "dry, k", porous_albedo),
      expr::define("porous_dry_albedo", {}, "wet, k",
                   [](const Expr& wet, const Expr& k) { return porous_albedo(wet, 1.0 / k); }),
      expr::define("film_directional_albedo", {},
                   "cosine, submerged, n_liquid, tau, trapped, escaping", directional));
}

std::vector<expr::Formula> shader_formulas() {
  return expr::formulas_of(
      domains(), submerged_albedo<Expr>, film_body_albedo<Expr>, film_dry_albedo<Expr>,
      porous_two_flux<Expr>, subsurface_albedo<Expr>, film_transmission<Expr>, film_diffuse<Expr>,
      layered_brdf<Expr>, porosity_from_roughness<Expr>, flood_level<Expr>, drying_wetness<Expr>,
      wet_surface_lagarde<Expr>, wet_surface_lagarde_flood<Expr>, wet_surface_naughty_dog<Expr>);
}

}  // namespace shadefit::wet
