#include "shadefit/wet/fits.h"

#include <algorithm>
#include <stdexcept>

#include "shadefit/wet/film.h"
#include "shadefit/wet/reference.h"

namespace shadefit::wet {
namespace {

using expr::Provenance;

/// The wetness goes into scalars that the channels share. `dry` is a scalar or a vector.
template <class Colour>
Colour albedo_form(Model model, int ops, const Colour& dry, const Expr& wetness, const Exprs& c) {
  LET(amount, c[0] * wetness);
  if (ops == 2) {
    return dry * ((1.0 - amount) + amount * dry);
  }
  if (model == Model::film) {
    return dry / ((1.0 + amount) - amount * dry);
  }
  LET(cubic, c[1] * wetness);
  return dry * ((1.0 - amount - cubic) + dry * (amount + cubic * dry));
}

Columns constants_of(const Liquid& liquid) {
  return film_constants({{liquid.n_liquid}, {liquid.n_solid}});
}

}  // namespace

fit::Contest fit_albedo(Model model, int ops, const Liquid& liquid) {
  checked("ops", ops, closed(2, 3));
  const bool is_film = model == Model::film;
  const Columns film = constants_of(validated(liquid));
  fit::Problem problem{.name = std::string(is_film ? "film" : "porous") +
                               (ops == 2 ? "_albedo_fast" : "_albedo_fit"),
                       .about = {is_film ? "The base colour under a film."
                                         : "The base colour with liquid in the pores.",
                                 Provenance::ours,
                                 is_film ? "a fit to Lekner and Dorf 1988"
                                         : "a fit to Twomey, Bohren and Mergenthaler 1986"},
                       .inputs = {{"dry", closed(0, 1)}},
                       .parameters = fit::parameters_starting_at(
                           Column(ops == 3 && !is_film ? 2 : 1, 0.5), closed(-0.99, 9))};
  problem.model = [=](const Exprs& x, const Exprs& c) {
    return Exprs{albedo_form(model, ops, x[0], 1.0, c)};
  };
  if (ops == 2 || !is_film) {
    // A close fit to a very dark model would otherwise dip below 0.
    problem.guards = [](const Exprs& x, const Exprs& c) {
      return Exprs{1.0 - c[0] - (c.size() > 1 ? c[1] - x[0] * (c[0] + c[1] * x[0]) : 0.0)};
    };
  }
  const Exprs dry{expr::input("dry")};
  problem.target = expr::target_of(
      expr::lower(dry, Exprs{is_film ? film_body_albedo<Expr>(dry[0], film[0][0], film[1][0])
                                     : porous_albedo(dry[0], liquid.k)}));
  return fit::solve_against(problem, {.starts = 1, .probes = 2048}, "Brinck and Maximov 2016",
                            [](const Exprs& x) { return Exprs{x[0] * x[0]}; });
}

expr::Formula wetting_of(Model model, int ops, const fit::Fit& fit) {
  expr::About about = fit.about;
  about.accuracy = fit.error_text() + " when fully wet";
  const auto body = [&](const Vec3<Expr>& dry, const Expr& wetness) {
    return albedo_form(model, ops, dry, wetness, {fit.constants.begin(), fit.constants.end()});
  };
  return {expr::define(fit.name, about, "dry, wetness", body), domains()};
}

fit::Fit fit_measurements(Model model, const Column& dry, const Column& wet,
                          const Column& absorption, const Liquid& liquid) {
  check_all("dry", dry, closed(0, 1));
  check_all("wet", wet, closed(0, 1));
  check_all("absorption", absorption, at_least(0));
  if (dry.empty() || wet.size() != dry.size() ||
      (!absorption.empty() && absorption.size() != dry.size())) {
    throw std::invalid_argument("dry, wet and absorption must each have one value per sample");
  }
  const Columns film = constants_of(liquid);
  fit::Problem problem{
      .name = "measured_wet_albedo",
      .about = {"Wet albedo, fitted to measurements.", Provenance::ours, "least squares"},
      .inputs = {{"dry", closed(0, 1)}},
      .parameters = {model == Model::film ? fit::Parameter{"trapped", closed(0, 0.99), film[0][0]}
                                          : fit::Parameter{"k", closed(1e-3, 1), Liquid{}.k}},
      .table = fit::Table{{dry}, {wet}}};
  if (!absorption.empty()) {
    const double most = checked("the largest absorption", std::ranges::max(absorption), above(0));
    problem.inputs.push_back({"absorption", closed(0, most)});
    problem.parameters.push_back({"path", closed(0, 1000.0 / most), 1.0 / most});
    problem.table->x.push_back(absorption);
  }
  problem.model = [&](const Exprs& x, const Exprs& c) {
    const Expr survives = x.size() > 1 ? exp(-x[1] * c[1]) : Expr(1.0);
    if (model == Model::porous) {
      return Exprs{survives * porous_albedo(x[0], c[0])};
    }
    const Expr under = saturate(survives * submerged_albedo<Expr>(x[0], film[1][0]));
    return Exprs{film_body_albedo<Expr>(under, c[0], 1.0)};
  };
  return fit::solve(problem, {.power = fit::kLeastSquares, .starts = 4});
}

}  // namespace shadefit::wet
