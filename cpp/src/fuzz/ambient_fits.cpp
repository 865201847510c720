// Fits of G and Q, and of the Schlick fibre's normalisation.
#include "shadefit/fuzz/fits.h"
#include "shadefit/fuzz/layer.h"

namespace shadefit::fuzz {
namespace {

using expr::Provenance;

Range densities_up_to(double max_density) {
  return closed(0, checked("max_density", max_density, kMaxDensities));
}

/// An opaque layer's response, less what the base would have stopped. It is exactly 0 at d = 0.
Expr g_form(const Expr& a, const Expr& d, const Expr& p_e, const Exprs& c) {
  LET(thinning, 1.0 + d * (c[0] + c[1] * d + c[2] * a));
  LET(kept, thinning - p_e * (1.0 + d * (c[3] + c[4] * a)));
  return kept * (1.0 + a * (c[5] + c[6] * a)) / (thinning * (1.0 + a * (c[7] + c[8] * a)));
}

}  // namespace

fit::Fit fit_g(double max_density) {
  fit::Problem problem{
      .name = "g_fit",
      .about = {"G / (2 pi): the layer's response, averaged over the light's hemisphere.",
                Provenance::ours, "a rational fit, exact at density 0"},
      .inputs = {{"n_dot_v", closed(0, 1)}, {"density", densities_up_to(max_density)}},
      .parameters = fit::parameters_starting_at({4, 3, 0, 1, 0, 8, 0, 12, 15}, closed(-200, 200))};
  problem.model = [](const Exprs& x, const Exprs& c) {
    return Exprs{saturate(g_form(x[0], x[1], transmittance(x[0], x[1]), c))};
  };
  const Exprs in{expr::input("n_dot_v"), expr::input("density")};
  problem.target = expr::target_of(expr::lower(in, Exprs{g_integral(in[0], in[1]) / (2.0 * kPi)}));
  return fit::solve(problem, {.starts = 4});
}

expr::FunctionPtr g_given_p_e(const fit::Fit& g) {
  expr::About about = g.about;
  about.summary += " p_e is transmittance(n_dot_v, density).";
  about.accuracy = g.error_text();
  return expr::define(
      g.name, about, "n_dot_v, density, p_e", [&](const Expr& a, const Expr& d, const Expr& p_e) {
        return saturate(g_form(a, d, p_e, {g.constants.begin(), g.constants.end()}));
      });
}

fit::Fit fit_q(double max_density) {
  fit::Problem problem{
      .name = "q_fit",
      .about = {"Q: share of uniform light that reaches the base unscattered.", Provenance::ours,
                "found by search, exact at density 0"},
      .inputs = {{"density", densities_up_to(max_density)}},
      .parameters = {
          {"c0", {}, -2.58}, {"c1", {}, -0.69}, {"c2", {}, 2.41}, {"c3", at_least(1e-3), 0.06}}};
  problem.model = [](const Exprs& x, const Exprs& c) {
    return Exprs{saturate(1.0 + x[0] * (c[0] + c[1] * x[0] + c[2] * sqrt(x[0] + c[3])))};
  };
  problem.target = expr::target_of(expr::lower(*expr::trace(q_integral<Expr>)));
  fit::Fit thin = fit::solve(problem, {.starts = 1});

  // That form does not decay, so thick layers are better off with an exponential.
  problem.about.source = "an exponential whose rate falls with density, exact at density 0";
  problem.parameters = {
      {"c0", closed(-4, 0), -2.0}, {"c1", closed(-9, 0), -0.5}, {"c2", closed(0.01, 9), 0.5}};
  problem.model = [](const Exprs& x, const Exprs& c) {
    return Exprs{exp2(x[0] * (c[0] + c[1] / (x[0] + c[2])))};
  };
  fit::Fit thick = fit::solve(problem, {.starts = 2});
  return thin.max_error < thick.max_error ? thin : thick;
}

fit::Fit fit_schlick_normalisation() {
  fit::Problem problem{
      .name = "schlick_fibre_r",
      .about = {"r(k), which keeps the Schlick fibre from gaining energy.", Provenance::ours,
                "found by search, exact at k = 0; the talk's r was not recovered"},
      .inputs = {{"k", shape_range(Phase::schlick)}},
      .parameters = fit::parameters_starting_at({0.167, 0.45457, 0.28757, 0.1966, -1.9028}),
      .relative = true,
      .pins = {{{0.0}, {1.0}}}};
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(slope, c[0] * x[0] + c[1]);
    return Exprs{1.0 / (inverse_sqrt(slope * x[0] + c[2]) + slope * (c[3] * x[0] + c[4]))};
  };
  problem.target = schlick_fibre_normalisation;
  return fit::solve(problem, {.starts = 1, .probes = 2048});
}

}  // namespace shadefit::fuzz
