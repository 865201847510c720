// Per-material fits of the light that the layer returns.
#include "fuzz/forms.h"
#include "shadefit/fuzz/layer.h"

namespace shadefit::fuzz {
namespace {

/// The P_s problem's domain and chart, for another integral over the other direction.
fit::Problem light_problem(const Fibres& fibres, Columns (*integral)(Phase, const Columns&)) {
  fit::Problem problem = p_s_problem(fibres.phase, fibres.shape, fibres.tilt, Form::refined);
  problem.target = [=](const Columns& x) {
    const auto all = [&](double value) { return Column(row_count(x), value); };
    return integral(fibres.phase,
                    {x[0], x[1], all(cos(fibres.tilt)), all(fibres.shape), all(fibres.density)});
  };
  return problem;
}

constexpr fit::Options kLightOptions{.power = 16, .starts = 1, .grid = 25, .probes = 1024};

}  // namespace

fit::Problem ambient_problem(const Fibres& fibres, const fit::Fit& g, Form form) {
  fit::Problem problem = light_problem(fibres, ambient_integral);
  problem.name = "ambient";
  problem.inputs[0].name = "n_dot_v";
  problem.inputs[1].name = "t_dot_v";
  problem.about = {
      "Share of uniform light that the fibres scatter once towards v.", expr::Provenance::ours,
      form == Form::refined ? "G times a quadratic over a root, fitted to the true integral"
                            : "G times a quadratic, fitted to the true integral"};
  if (form == Form::published) {
    problem.parameters = fit::parameters_starting_at({0.5, 0, 0, 0, 0, 0, 0});
  }
  problem.model = [g, form, density = fibres.density](const Exprs& x, const Exprs& c) {
    LET(response, g({x[0], density})[0]);
    // The quadratic's seventh constant fills the free half of a multiply-add.
    return Exprs{saturate(form == Form::refined ? response * refined(x, c)
                                                : response * quadratic(x[0], x[1], c) + c[6])};
  };
  return problem;
}

fit::Fit fit_ambient(const Fibres& fibres, const fit::Fit& g, Form form) {
  fit::Options options = kLightOptions;
  options.power = fit::kLeastSquares;
  return fit::solve(ambient_problem(fibres, g, form), options);
}

fit::Fit assess_split_ambient(const Fibres& fibres, const fit::Fit& g, const ToBase& to_base) {
  fit::Problem problem = ambient_problem(fibres, g, Form::published);
  problem.about.provenance = expr::Provenance::reconstructed;
  problem.about.source = "G (1 - P_s(v)), the split of Patry 2020";
  problem.parameters.clear();
  problem.model = [&](const Exprs& x, const Exprs&) {
    return Exprs{g({x[0], fibres.density})[0] * (1.0 - to_base(x[0], x[1]))};
  };
  return fit::assess(problem, {}, kLightOptions);
}

}  // namespace shadefit::fuzz
