#include "shadefit/wet/coat.h"

#include <format>

#include "shadefit/eval/integral.h"
#include "shadefit/math/frame.h"
#include "shadefit/math/quadrature.h"
#include "shadefit/math/random.h"
#include "shadefit/optics/reference.h"
#include "shadefit/slab/slab.h"
#include "shadefit/wet/reference.h"
#include "wet/coat_model.h"

namespace shadefit::wet {
namespace {

using Colour3 = Vec3<Expr>;

constexpr Range kShares = closed(0, 1);
/// Fits and their errors reach 89 degrees.
constexpr Range kCoatCosines = closed(0.017, 1);
constexpr slab::Rgb kTracedF0{1.0, 0.6, 0.15};
constexpr std::size_t kTrappedDegree = 5;
constexpr std::size_t kAlbedoDegree = 3;

Exprs constants_in(const fit::Fit& fit) { return {fit.constants.begin(), fit.constants.end()}; }

Vec3<double> at_cosine(double cosine) { return {safe_sqrt(1.0 - cosine * cosine), 0.0, cosine}; }

/// A seventh of the coats are smooth.
double random_coat_roughness(Random& random) { return max(random.uniform(-0.17, 1.0), 0.0); }

/// Fits the table of one seed, and measures on that of another. Its errors include their noise.
fit::Fit solve_on_walks(fit::Problem& problem,
                        const std::function<fit::Table(std::uint64_t)>& trace,
                        int power = fit::kLeastSquares) {
  problem.table = trace(1);
  const Column constants =
      fit::solve(problem, {.power = power, .starts = 1, .iterations = 60}).constants;
  problem.table = trace(2);
  return fit::assess(problem, constants);
}

/// The same problem with another model, which has no parameters.
fit::Fit assess_rival(fit::Problem problem, const std::string& source,
                      const std::function<Expr(const Exprs&)>& rival) {
  problem.name += "_rival";
  problem.about = {problem.about.summary, expr::Provenance::published, source};
  problem.parameters.clear();
  problem.model = [&](const Exprs& x, const Exprs&) { return Exprs{rival(x)}; };
  return fit::assess(problem);
}

fit::Contest fit_reflectance(double ior) {
  fit::Problem problem{
      .name = "coat_reflectance",
      .about = {"The share of light that the coat's own surface reflects.", expr::Provenance::ours,
                "a fit to the slab, exact for a smooth coat"},
      .inputs = {{"cosine", kShares}, {"coat_roughness", kShares}},
      .parameters = fit::parameters_starting_at({0.62, 2.4, -1.47, 1.8, -2.3, -1.1, -0.07, -0.33},
                                                closed(-12, 12))};
  problem.parameters[0].range = closed(0.01, 12);
  problem.model = [ior](const Exprs& x, const Exprs& c) {
    return Exprs{reflectance_form(x[0], x[1], ior, c)};
  };
  const auto trace = [ior](std::uint64_t seed) {
    Random random(seed);
    fit::Table table{Columns(2), Columns(1)};
    std::vector<slab::Shot> shots;
    for (int i = 0; i < 256; ++i) {
      const double cosine =
          table.x[0].emplace_back(lerp(kCoatCosines.low, 1.0, square(random.uniform())));
      const double roughness = table.x[1].emplace_back(random.uniform());
      shots.push_back({{slab::Surface{ior, square(roughness)}}, at_cosine(cosine)});
    }
    for (const slab::Walk& found : slab::walk(shots, {32768, seed})) {
      table.y[0].push_back(found.albedo.mean[0]);
    }
    return table;
  };
  fit::Fit ours = solve_on_walks(problem, trace, 4);
  return {std::move(ours),
          assess_rival(problem, "Fresnel's equations, as for a smooth coat", [&](const Exprs& x) {
            return optics::fresnel_dielectric(x[0], Expr(ior));
          })};
}

/// The cosine-weighted mean of a function of (cosine, the other inputs), as a target of those.
Target mean_over_cosine(std::size_t inputs,
                        const std::function<Expr(const Expr&, const Exprs&)>& value) {
  const QuadratureRule rule = gauss_legendre(32, 0.0, 1.0);
  return expr::integral({rule.nodes, rule.weights}, inputs, [&](const Exprs& node, const Exprs& x) {
    return Exprs{2.0 * node[0] * node[1] * value(node[0], x)};
  });
}

fit::Fit fit_mean_entering(const Gloss& gloss) {
  fit::Problem problem{.name = "coat_mean_entering",
                       .about = {"The share of uniform light that enters the coat.",
                                 expr::Provenance::ours, "a fit to the mean of coat_reflectance"},
                       .inputs = {{"coat_roughness", kShares}},
                       .parameters = fit::numbered_parameters(4),
                       .target = mean_over_cosine(1, [&](const Expr& cosine, const Exprs& x) {
                         return 1.0 - gloss.reflectance(cosine, x[0]);
                       })};
  problem.model = [](const Exprs& x, const Exprs& c) {
    return Exprs{polynomial(coarseness(x[0]), c)};
  };
  return fit::solve(problem, {.power = 16, .grid = 32, .probes = 256});
}

/// Rows of (n_dot_l, n_dot_v, l_dot_v, f0, roughness, coat_roughness), and the BRDF and the albedo
/// of the whole stack. Most views lie in the base's lobe.
fit::Table trace_gloss(double ior, std::uint64_t seed) {
  Random random(seed);
  std::vector<slab::Shot> shots;
  fit::Table table{Columns(6), Columns(2)};
  while (shots.size() < 1500) {
    const double coat = random_coat_roughness(random);
    const double base = random.uniform(0.1, 1.0);
    const Vec3<double> l = at_cosine(random.uniform(0.05, 1.0));
    const double alpha2 = min(2.0 * pow(base, 4.0) + 0.3 * pow(coat, 4.0), 1.0);
    const double share = random.uniform();
    const double azimuth = random.uniform(0.0, 2.0 * kPi);
    const Vec3<double> up{0.0, 0.0, 1.0};
    const double facet = inverse_sqrt(1.0 + alpha2 * share / (1.0 - share));
    const Vec3<double> v = shots.size() % 3 == 0 ? direction_about(up, share, azimuth)
                                                 : mirror(l, direction_about(up, facet, azimuth));
    if (v.z < 0.05) {
      continue;
    }
    shots.push_back({{slab::Surface{ior, square(coat)}, slab::Ggx{kTracedF0, square(base)}}, l, v});
    for (const double f0 : kTracedF0) {
      append_rows(table.x, {{l.z}, {v.z}, {clamp(dot(l, v), -1.0, 1.0)}, {f0}, {base}, {coat}});
    }
  }
  for (const slab::Walk& found : slab::walk(shots, {2048, seed})) {
    table.y[0].append_range(found.brdf.mean);
    table.y[1].append_range(found.albedo.mean);
  }
  return table;
}

/// The lobe's errors are in units of a wide GGX lobe, so that a narrow peak does not rule the fit.
fit::Fit fit_gloss(Gloss gloss, const std::array<fit::Table, 2>& traced) {
  const auto scale = [&](const Exprs& x) {
    const Expr alpha =
        clamp(sqrt(2.0 * square(square(x[4])) + 0.3 * square(square(x[5]))), 0.01, 1.0);
    return 1.0 / ((ggx_lobe(x[0], x[1], x[2], alpha) + 0.1) * (0.05 + x[3]) +
                  3.0 * highlight_form(x[0], x[1], x[2], x[5], gloss.ior));
  };
  fit::Problem problem{
      .name = "coated_gloss_lobe",
      .about = {"The BRDF of a coated glossy base, over that of a wide lobe around it.",
                expr::Provenance::ours, "a fit to the slab"},
      .inputs = {{"n_dot_l", closed(0.05, 1)},
                 {"n_dot_v", closed(0.05, 1)},
                 {"l_dot_v", closed(-1, 1)},
                 {"f0", kShares},
                 {"roughness", kShares},
                 {"coat_roughness", kShares}},
      .parameters = fit::parameters_starting_at({0.1, 0.15, -0.1, 0.07, 0.9, -0.5, 0.4, -0.1, 0.0,
                                                 0.1, 0.0, 0.5, 0.0, 0.2, 0.1, 0.0, 0.0, 0.1},
                                                closed(-9, 9))};
  problem.parameters[0].range = closed(0, 0.9);
  problem.model = [&](const Exprs& x, const Exprs& c) {
    gloss.c = c;
    // A short form stands in for the trapped share, which is fitted afterwards to keep the energy.
    const auto trapped = [&](const Expr& cosine) {
      return trapped_form(cosine, coarseness(x[4]), x[5], std::span(c).subspan(8), 2);
    };
    const Expr spread = trapped(x[0]) * trapped(x[1]) / max(0.93 * trapped(0.65), 0.01);
    return Exprs{scale(x) * (gloss.brdf(x[0], x[1], x[2], x[3], x[4], x[5], spread) +
                             select(x[5] > 0.0, highlight_form(x[0], x[1], x[2], x[5], gloss.ior),
                                    Expr(0.0)))};
  };
  return solve_on_walks(problem, [&](std::uint64_t seed) {
    const fit::Table& rows = traced.at(seed - 1);
    Exprs x(rows.x.size() + 1);
    std::ranges::generate(x, [] { return expr::input("x"); });
    Columns columns = rows.x;
    columns.push_back(rows.y[0]);
    return fit::Table{rows.x,
                      expr::evaluate_columns(expr::lower(x, Exprs{scale(x) * x.back()}), columns)};
  });
}

/// Over (cosine, roughness, coat_roughness): what enters the coat, less what the first lobe of a
/// white base brings out, over what enters. The nodes are facets of that lobe, inside the coat.
Target trapped_share(const Gloss& gloss) {
  const QuadratureRule polar = gauss_legendre(64, 0.0, 1.0);
  const QuadratureRule around = midpoint_rule(16, 0.0, kPi);
  Columns nodes = tensor_grid({polar.nodes, around.nodes});
  nodes.push_back(tensor_grid({polar.weights, around.nodes})[0]);
  for (double& azimuth : nodes[1]) {
    azimuth = cos(azimuth);
  }
  return expr::integral(nodes, 3, [&](const Exprs& node, const Exprs& x) {
    const Expr shrink = gloss.shrink(x[2]);
    const Expr inner_l = Gloss::inner_cosine(x[0], shrink);
    const Expr alpha = gloss.alpha(x[1], x[2], 2.0 - 2.0 * x[0]);
    const Expr n_dot_h = inverse_sqrt(1.0 + square(alpha) * node[0] / (1.0 - node[0]));
    const Expr l_dot_h =
        inner_l * n_dot_h + safe_sqrt((1.0 - square(inner_l)) * (1.0 - square(n_dot_h))) * node[1];
    const Expr inner_v = 2.0 * l_dot_h * n_dot_h - inner_l;
    const Expr n_dot_v = safe_sqrt(1.0 - (1.0 - square(inner_v)) / shrink);
    const Expr l_dot_v =
        (2.0 * square(l_dot_h) - 1.0 - inner_l * inner_v) / shrink + x[0] * n_dot_v;
    const Expr leaving = gloss.first_lobe(x[0], n_dot_v, l_dot_v, Expr(1.0), x[1], x[2]) *
                         (1.0 - gloss.reflectance(n_dot_v, x[2])) * inner_v / shrink;
    const Expr per_facet = 4.0 * l_dot_h / (optics::ggx_d(n_dot_h, alpha) * n_dot_h);
    const Expr kept = select(min(inner_v, n_dot_v) > 0.0, leaving * per_facet, Expr(0.0));
    return Exprs{(1.0 - kept) * node[2] * (around.weights[0] / kPi)};
  });
}

fit::Fit fit_trapped(const Gloss& gloss) {
  fit::Problem problem{
      .name = "coat_trapped",
      .about =
          {"Of the light that enters, the share that a white base's first lobe fails to bring out.",
           expr::Provenance::ours, "a fit to the integral of that lobe"},
      .inputs = {{"cosine", kShares}, {"roughness", kShares}, {"coat_roughness", kShares}},
      .parameters = fit::numbered_parameters(terms_in_three(kTrappedDegree), closed(-99, 99)),
      .target = trapped_share(gloss)};
  problem.parameters[0].start = 0.3;
  problem.inputs[0].range = closed(0.05, 1);
  // Most coats are nearly smooth, and grazing light brings little energy.
  problem.weight =
      pointwise([](std::span<const double> x) { return (0.3 + x[0]) * (1.0 + exp(-5.0 * x[2])); });
  problem.parameters.push_back({"margin_slope", closed(0.05, 2), 0.3});
  problem.parameters.push_back({"least_margin", closed(0.01, 1), 0.05});
  problem.model = [&](const Exprs& x, const Exprs& c) {
    // What counts is the lobe's width against its margin from the critical angle.
    LET(alpha, gloss.alpha(x[1], x[2], 2.0 - 2.0 * x[0]));
    LET(base, saturate(alpha / (alpha + c[c.size() - 2] * x[0] + c.back())));
    return Exprs{trapped_form(x[0], base, x[2], c, kTrappedDegree)};
  };
  return fit::solve(problem,
                    {.power = 4, .starts = 1, .grid = 13, .probes = 256, .iterations = 30});
}

fit::Fit fit_mean_trapped(const Gloss& gloss, const fit::Fit& trapped) {
  fit::Problem problem{.name = "coat_mean_trapped",
                       .about = {"The share of uniform light that is trapped in that way.",
                                 expr::Provenance::ours, "a fit to the mean of coat_trapped"},
                       .inputs = {{"roughness", kShares}, {"coat_roughness", kShares}},
                       .parameters = fit::numbered_parameters(terms_in_two(4)),
                       .target = mean_over_cosine(2, [&](const Expr& cosine, const Exprs& x) {
                         return (1.0 - gloss.reflectance(cosine, x[1])) *
                                trapped({cosine, x[0], x[1]})[0];
                       })};
  problem.model = [&](const Exprs& x, const Exprs& c) {
    LET(alpha, gloss.alpha(x[0], x[1], 0.7));
    LET(base, saturate(alpha / (alpha + 0.25)));
    LET(coat, coarseness(x[1]));
    return Exprs{polynomial_in(base, coat, c, 4)};
  };
  return fit::solve(problem, {.power = 8, .grid = 16, .probes = 256});
}

/// The base's share of the albedo. It is all that enters if the base is white.
template <class Colour>
Colour gloss_albedo_form(const Gloss& gloss, const Expr& cosine, const Colour& f0,
                         const Expr& roughness, const Expr& coat_roughness, Constants c) {
  LET(base, coarseness(roughness));
  LET(trapped, trapped_form(cosine, base, coat_roughness, c.subspan(4), kAlbedoDegree));
  LET(later, after_bounces(f0, roughness, coat_roughness, c));
  return (1.0 - gloss.reflectance(cosine, coat_roughness)) *
         (f0 * (1.0 - trapped) + later * trapped);
}

fit::Contest fit_gloss_albedo(const Gloss& gloss, const std::array<fit::Table, 2>& traced) {
  fit::Problem problem{
      .name = "coated_albedo",
      .about = {"The albedo of a coated glossy base, with the coat's own highlight.",
                expr::Provenance::ours, "a fit to the slab, exact for a white base"},
      .inputs = {{"cosine", kShares},
                 {"f0", kShares},
                 {"roughness", kShares},
                 {"coat_roughness", kShares}},
      .parameters = fit::numbered_parameters(4 + terms_in_three(kAlbedoDegree), closed(-30, 30))};
  problem.parameters[0].start = 0.6;
  problem.parameters[4].start = 0.3;
  problem.model = [&](const Exprs& x, const Exprs& c) {
    return Exprs{gloss.reflectance(x[0], x[3]) +
                 gloss_albedo_form(gloss, x[0], x[1], x[2], x[3], c)};
  };
  fit::Fit ours = solve_on_walks(problem, [&](std::uint64_t seed) {
    const auto& [x, y] = traced.at(seed - 1);
    return fit::Table{{x[0], x[3], x[4], x[5]}, {y[1]}};
  });
  const auto openpbr = [&](const Exprs& x) {
    const Expr returns = lerp(optics::fresnel_dielectric(x[0], Expr(gloss.ior)),
                              Expr(optics::mean_fresnel(1.0 / gloss.ior)), x[2]);
    return lerp(x[1] * (1.0 - returns) / max(1.0 - x[1] * returns, 1e-6), Expr(1.0),
                gloss.reflectance(x[0], x[3]));
  };
  return {std::move(ours),
          assess_rival(problem, "OpenPBR's coat, given our coat_reflectance", openpbr)};
}

}  // namespace

Products coat_products(double ior) {
  ior = checked("ior", ior, kLiquidIndices);
  Products out{{.name = "wet",
                .summary = "",
                .formulas = {},
                .start_with = {"coat_highlight", "coated_diffuse", "coated_gloss"}}};
  const auto add = [&](const char* name, std::string summary, const char* parameters,
                       const auto& body, std::string accuracy = {}) {
    const expr::About about{std::move(summary), expr::Provenance::ours,
                            std::format("fitted to the slab, for a coat of index {:.4g}", ior),
                            std::move(accuracy)};
    out.header.formulas.emplace_back(expr::define(name, about, parameters, body), domains());
  };

  const fit::Contest reflectance = fit_reflectance(ior);
  const expr::FunctionPtr reflects = out.add(reflectance);
  Gloss gloss{
      ior,
      [&](const Expr& cosine, const Expr& coat) { return expr::invoke(reflects, cosine, coat); },
      {}};
  const expr::FunctionPtr entering = out.add(fit_mean_entering(gloss));
  const std::array traced{trace_gloss(ior, 1), trace_gloss(ior, 2)};
  gloss.c = constants_in(out.fits.emplace_back(fit_gloss(gloss, traced)));
  const fit::Fit trapped_fit = fit_trapped(gloss);
  const expr::FunctionPtr trapped = out.add(trapped_fit);
  const expr::FunctionPtr mean_trapped = out.add(fit_mean_trapped(gloss, trapped_fit));

  add("coat_highlight",
      "The BRDF of the coat's own surface. Add coated_diffuse or coated_gloss to it.",
      "n_dot_l, n_dot_v, l_dot_v, coat_roughness",
      [&](const Expr& l, const Expr& v, const Expr& l_dot_v, const Expr& coat) {
        return highlight_form(l, v, l_dot_v, coat, ior);
      });
  add("coated_diffuse", "The BRDF of a Lambertian base, as it is seen through the coat.",
      "n_dot_l, n_dot_v, albedo, coat_roughness",
      [&](const Expr& l, const Expr& v, const Colour3& albedo, const Expr& coat) {
        LET(crosses, (1.0 - gloss.reflectance(l, coat)) * (1.0 - gloss.reflectance(v, coat)));
        LET(returns, 1.0 - expr::invoke(entering, coat) * (1.0 / square(ior)));
        return albedo * (crosses * (1.0 / (kPi * square(ior)))) / (1.0 - albedo * returns);
      });
  add("coated_gloss",
      "The BRDF of a GGX base, as it is seen through the coat. f0 is that under the coat.",
      "n_dot_l, n_dot_v, l_dot_v, f0, roughness, coat_roughness",
      [&](const Expr& l, const Expr& v, const Expr& l_dot_v, const Colour3& f0,
          const Expr& roughness, const Expr& coat) {
        LET(spread, expr::invoke(trapped, l, roughness, coat) *
                        expr::invoke(trapped, v, roughness, coat) /
                        max(expr::invoke(mean_trapped, roughness, coat), 0.01));
        return gloss.brdf(l, v, l_dot_v, f0, roughness, coat, spread);
      });
  add("coated_roughness",
      "The roughness of that base's highlight, for prefiltered environment maps.",
      "roughness, coat_roughness", [&](const Expr& roughness, const Expr& coat) {
        // Refraction on the way out widens the lobe.
        LET(alpha, gloss.alpha(roughness, coat, 0.7) * inverse_sqrt(gloss.shrink(coat)));
        return sqrt(saturate(alpha));
      });

  const fit::Contest albedo = fit_gloss_albedo(gloss, traced);
  out.fits.push_back(albedo.ours);
  out.rivals.emplace(albedo.ours.name, albedo.rival);
  add(
      "coated_gloss_albedo",
      "The albedo of coated_gloss, for ambient light. Add coat_reflectance to it.",
      "n_dot_v, f0, roughness, coat_roughness",
      [&](const Expr& v, const Colour3& f0, const Expr& roughness, const Expr& coat) {
        return gloss_albedo_form(gloss, v, f0, roughness, coat, constants_in(albedo.ours));
      },
      albedo.ours.error_text() + ", with the slab's noise");
  return out;
}

}  // namespace shadefit::wet
