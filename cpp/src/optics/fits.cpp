#include "shadefit/optics/fits.h"

#include <algorithm>

#include "shadefit/optics/fresnel.h"
#include "shadefit/optics/reference.h"

namespace shadefit::optics {
namespace {

using expr::Provenance;

fit::Problem dfg_problem(std::string name, std::string source, const Column& starts) {
  // A and B have no limit at the corner where both inputs are 0.
  const Range inputs = closed(1.0 / 128.0, 1.0);
  return {.name = std::move(name),
          .about = {"The split sum's (A, B) without a LUT: GGX's albedo is F0 * A + B.",
                    Provenance::ours, std::move(source)},
          .inputs = {{"n_dot_v", inputs}, {"roughness", inputs}},
          .parameters = fit::parameters_starting_at(starts, closed(-900, 900)),
          .target = dfg};
}

/// The sum of c[i * columns + j] x^i y^j.
Expr polynomial_2d(const Expr& x, const Expr& y, std::span<const Expr> c, std::size_t columns) {
  Exprs rows;
  for (std::size_t at = 0; at < c.size(); at += columns) {
    rows.push_back(polynomial(y, c.subspan(at, columns)));
  }
  return polynomial(x, rows);
}

}  // namespace

fit::Contest fit_fresnel(const Columns& spectrum) {
  fit::Problem problem{.name = "fresnel_fit",
                       .about = {"One material's Fresnel reflectance.", Provenance::ours,
                                 "an exponential that is exact at both ends"},
                       .inputs = {{"cos_theta", closed(0, 1)}},
                       .parameters = {{"rate", closed(-64, 0), -8.0}}};
  problem.target = spectral_fresnel(spectrum);
  const bool conducts = std::ranges::max(spectrum[1]) > 1e-3;
  if (!conducts) {
    // At 1 nothing is reflected, and below it total reflection has no such shape.
    check_all("the n of a dielectric", spectrum[0], above(1));
  }
  const Column known = problem.target({{1.0, 1.0 / 7.0}})[0];
  const double f0 = known[0];
  if (conducts) {
    problem.parameters.push_back({"dip", closed(-30, 30), 1.0});
  }
  problem.model = [=](const Exprs& x, const Exprs& c) {
    const Expr rise =
        conducts ? (1.0 - f0 - c[1] * x[0]) * (1.0 - x[0]) : (1.0 - f0) - (1.0 - f0) * x[0];
    return Exprs{f0 + rise * exp2(c[0] * x[0])};
  };
  return fit::solve_against(problem, {.starts = 3, .probes = 2048},
                            conducts ? "F82, Hoffman 2019" : "Schlick 1994", [&](const Exprs& x) {
                              return Exprs{conducts ? fresnel_f82<Expr>(x[0], f0, known[1])
                                                    : fresnel_schlick<Expr>(x[0], f0)};
                            });
}

fit::Contest fit_mean_fresnel() {
  fit::Problem problem{
      .name = "mean_fresnel_fit",
      .about = {"A dielectric's reflectance under uniform light.", Provenance::ours,
                "found by search"},
      .inputs = {{"n", closed(1, 3)}},
      .parameters = fit::parameters_starting_at({-0.1038, 0.2095, -0.01713, -6.207, 7.207}),
      .target = pointwise([](auto x) { return mean_fresnel(x[0]); })};
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(trend, c[0] + x[0] * (c[1] + c[2] * x[0]));
    return Exprs{saturate(trend - trend * inverse_sqrt(c[3] + c[4] * x[0]))};
  };
  return fit::solve_against(problem, {.starts = 1}, "d'Eon 2021", [](const Exprs& x) {
    return Exprs{log((10893.0 * x[0] - 1438.2) / (1.0 + x[0] * (10212.0 - 774.4 * x[0])))};
  });
}

fit::Contest fit_beckmann_g1() {
  fit::Problem problem{.name = "beckmann_g1_fit",
                       .about = {"Smith masking of Beckmann and Phong, from beckmann_slope.",
                                 Provenance::ours, "an exponential of a cubic"},
                       .inputs = {{"a", closed(0, 4)}},
                       .parameters = fit::parameters_starting_at({5.0, 0.0, 0.2}, closed(-1, 9)),
                       .target = pointwise([](auto x) { return beckmann_g1(x[0]); })};
  problem.model = [](const Exprs& x, const Exprs& c) {
    return Exprs{1.0 - exp2(-x[0] * polynomial(x[0], c))};
  };
  return fit::solve_against(problem, {.starts = 1}, "Walter et al. 2007", [](const Exprs& x) {
    const Expr& a = x[0];
    return Exprs{
        select(a < 1.6, a * (3.535 + 2.181 * a) / (1.0 + a * (2.276 + 2.577 * a)), Expr(1.0))};
  });
}

fit::Contest fit_dfg_small() {
  fit::Problem problem =
      dfg_problem("dfg_small", "a form found by searching over op sequences",
                  {2.37, 0.976, -2.1, 23.8, -8.69, 0.514, 19.7, -31.35, 0.946, 0.596, 1.02});
  problem.model = [](const Exprs& x, const Exprs& c) {
    const Expr& r = x[1];
    LET(u, c[0] + x[0] * (c[1] * x[0] + c[2]));
    LET(v, c[3] + c[4] * (r + c[5] * u));
    LET(bias, exp2(r * (c[6] - v * r) + (v * u + c[7])));
    return Exprs{saturate(saturate(c[8] + x[0] * (c[9] - r * u)) - c[10] * bias), bias};
  };
  return fit::solve_against(
      problem, {.starts = 1, .grid = 48, .probes = 8192}, "Karis 2014", [](const Exprs& x) {
        const Expr& r = x[1];
        const Expr q = min(square(1.0 - r), exp2(-9.28 * x[0])) * (1.0 - r) + (0.0425 - 0.0275 * r);
        return Exprs{1.04 - 0.572 * r - 1.04 * q, 1.04 * q + (0.022 * r - 0.04)};
      });
}

fit::Contest fit_dfg_large() {
  fit::Problem problem = dfg_problem(
      "dfg_large", "polynomials for the lost energy and for the logarithm of B",
      {-0.06, -1.5, 13.6, -5.6, 2.2,  4.6, -41.2, 16.3, -4.5, -4.8, 46.3, -17.6, 2.3, 1.5,
       -18.7, 6.8,  0.06, -2.5, -8.1, 6.3, -7.4,  37.4, -83,  48,   -5.8, -62.7, 202, -146});
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(alpha, x[1] * x[1]);
    LET(t, alpha / (alpha + x[0]));
    LET(albedo, saturate(1.0 - t * polynomial_2d(t, alpha, std::span(c).first(16), 4)));
    LET(bias, saturate(exp2(polynomial_2d(x[0], x[1], std::span(c).subspan(16), 4))));
    return Exprs{saturate(albedo - bias), bias};
  };
  // A higher power would lower the max error a little, but raise the RMS error by half.
  const fit::Options options{.power = 16, .starts = 1, .grid = 48, .probes = 8192};
  return fit::solve_against(problem, options, "MaterialX", [](const Exprs& x) {
    const auto term = [&](const Exprs& c) { return polynomial_2d(x[0], x[1] * x[1], c, 3); };
    return Exprs{
        saturate(term({0.1003, 9.748, -8.245, -0.6303, -2.038, 19.99, 29.34, -26.44, -5.448}) /
                 term({1.0, 8.263, -7.507, -1.765, 11.53, 15.86, 28.96, -36.11, 33.37})),
        saturate(term({0.9345, 2.229, -0.7684, -2.323, -3.748, 0.2913, 1.424, 1.436, 0.6286}) /
                 term({1.0, 15.94, 41.26, 0.2281, -55.83, 300.2, 13.08, 54.9, -285.1}))};
  });
}

fit::Contest fit_burley_albedo() {
  fit::Problem problem{
      .name = "burley_albedo_fit",
      .about = {"The albedo of Burley's diffuse.", Provenance::ours, "found by search"},
      .inputs = {{"n_dot_v", closed(0, 1)}, {"roughness", closed(0, 1)}},
      .parameters = fit::parameters_starting_at(
          {0.9698, -1.189, 0.0503, 21.38, 0.0706, -0.42, -0.077, -0.0022, 0.9773, 0.0484, 0.0072}),
      .target = burley_albedo};
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(grazing, saturate(c[0] + c[1] * x[0]));
    LET(rim, grazing * grazing + c[2]);
    LET(gain, x[1] * ((c[3] * x[0] + x[1]) * c[4] + grazing) + c[5]);
    return Exprs{(rim * (rim * c[6] + gain) + c[7]) * rim + c[8] + x[1] * (c[9] + c[10] * x[0])};
  };
  return fit::solve_against(
      problem, {.starts = 1, .grid = 24, .probes = 4096}, "Hill, in MaterialX", [](const Exprs& x) {
        return Exprs{lerp(0.97619 - 0.488095 * fifth_power(1.0 - x[0]),
                          polynomial(x[0], Column{1.55754, -2.02221, 2.56283, -1.06244}), x[1])};
      });
}

}  // namespace shadefit::optics
