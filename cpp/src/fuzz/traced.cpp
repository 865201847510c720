#include "fuzz/traced.h"

#include <algorithm>

#include "shadefit/fuzz/fits.h"

namespace shadefit::fuzz {
namespace {

constexpr std::size_t kDensityColumn = 8;

fit::Problem radiance_problem(const TracedRows& rows) {
  return {.inputs = traced_inputs(std::ranges::max(rows.x[kDensityColumn])),
          .table = fit::Table{rows.x, {rows.radiance}}};
}

constexpr const char* kRadianceSummary = "The BRDF of fibres on Lambert, times the light's cosine.";

}  // namespace

std::vector<fit::Variable> traced_inputs(double max_density) {
  return {{"n_dot_u", closed(0, 1)},           {"t_dot_u", closed(-1, 1)},
          {"n_dot_v", closed(0, 1)},           {"t_dot_v", closed(-1, 1)},
          {"u_dot_v", closed(-1, 1)},          {"albedo", closed(0, 1)},
          {"base_albedo", closed(0, 1)},       {"t_dot_n", closed(0, 1)},
          {"density", closed(0, max_density)}, {"alpha", shape_range(Phase::sggx)}};
}

slab::Shot random_shot(const slab::Fibres& fibres, const slab::Rgb& base_albedo,
                       double least_cosine, Random& random) {
  const auto direction = [&] {
    const double cosine = random.uniform(least_cosine, 1.0);
    return direction_about({0.0, 0.0, 1.0}, cosine, random.uniform(0.0, 2.0 * kPi));
  };
  return {{fibres, slab::Lambert{base_albedo}}, direction(), direction()};
}

TracedRows traced_rows(std::span<const slab::Shot> shots, const slab::Options& options) {
  TracedRows rows{Columns(traced_inputs(1.0).size()), {}, {}, {}};
  for (const auto& [shot, found] : std::views::zip(shots, slab::walk(shots, options))) {
    const auto& fibres = std::get<slab::Fibres>(shot.stack[0]);
    const Vec3<double> t{sin(fibres.tilt), 0.0, cos(fibres.tilt)};
    const Vec3<double> u = shot.light.value_or(t);
    const Vec3<double> v = shot.view.value_or(t);
    const auto cosine = [](const auto& a, const auto& b) { return clamp(dot(a, b), -1.0, 1.0); };
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const Column row{u.z,
                       cosine(t, u),
                       v.z,
                       cosine(t, v),
                       cosine(u, v),
                       fibres.albedo[channel],
                       std::get<slab::Lambert>(shot.stack[1]).albedo[channel],
                       t.z,
                       fibres.density,
                       fibres.alpha};
      for (const auto& [column, value] : std::views::zip(rows.x, row)) {
        column.push_back(value);
      }
      rows.radiance.push_back(found.brdf.mean[channel] * u.z);
      rows.variance.push_back(square(found.brdf.error[channel] * u.z));
      rows.albedo.push_back(found.albedo.mean[channel]);
    }
  }
  return rows;
}

Exprs predicted(const SheenModel& model, const Exprs& x, const Exprs& c) {
  const auto [layer, u, v] = model(x, c);
  const Expr seen_base = x[6] * u.beam.unscattered;
  return {scattered_light(layer, u, v, x[0], x[4], x[5], x[6]) +
              seen_base * v.beam.unscattered * x[0] * (1.0 / kPi),
          scattered_sky(layer, u, x[5], x[6]) + seen_base * layer.mean_unscattered};
}

Column fit_to(const TracedRows& rows, const Column& scales, const SheenModel& model,
              std::vector<fit::Parameter> parameters) {
  fit::Problem problem = radiance_problem(rows);
  problem.name = "sheen";
  problem.parameters = std::move(parameters);
  Column albedo_scales;
  Columns scaled(2);
  for (std::size_t row = 0; row < scales.size(); ++row) {
    // A dark albedo matters in proportion, or black velvet would turn grey.
    albedo_scales.push_back(0.8 / (0.02 + rows.albedo[row]));
    scaled[0].push_back(rows.radiance[row] * scales[row]);
    scaled[1].push_back(rows.albedo[row] * albedo_scales[row]);
  }
  problem.inputs.push_back({"scale", closed(0, std::ranges::max(scales))});
  problem.inputs.push_back({"albedo_scale", closed(0, 40)});
  Columns x = rows.x;
  x.append_range(std::array{scales, albedo_scales});
  // A white furnace is wrong by as much as this is, so it weighs more than an albedo.
  constexpr double kOnceScale = 8.0;
  if (!rows.once.empty()) {
    scaled.push_back(rows.once);
    std::ranges::for_each(scaled.back(), [](double& value) { value *= kOnceScale; });
  }
  problem.table = fit::Table{x, scaled};
  problem.model = [&](const Exprs& in, const Exprs& c) {
    const Exprs both = predicted(model, in, c);
    Exprs outputs{both[0] * in[10], both[1] * in[11]};
    if (!rows.once.empty()) {
      const Ray u = std::get<1>(model(in, c));
      outputs.push_back(kOnceScale * u.fate.escape * (1.0 - u.beam.unscattered));
    }
    return outputs;
  };
  return fit::solve(problem, {.power = fit::kLeastSquares, .starts = 1, .iterations = 40})
      .constants;
}

fit::Fit assess_on(const TracedRows& rows, const std::string& name, const SheenModel& model,
                   const Column& constants) {
  fit::Problem problem = radiance_problem(rows);
  problem.name = name;
  problem.about = {kRadianceSummary, expr::Provenance::ours,
                   "exact single scattering, and separable terms fitted to the slab"};
  problem.parameters = fit::parameters_starting_at(constants);
  problem.model = [&](const Exprs& x, const Exprs& c) { return Exprs{predicted(model, x, c)[0]}; };
  return fit::assess(problem, constants);
}

fit::Fit assess_talk_on(const TracedRows& rows) {
  fit::Problem problem = radiance_problem(rows);
  problem.name = "talk";
  problem.about = {kRadianceSummary, expr::Provenance::reconstructed,
                   "Patry 2020, with the exact P_s"};
  problem.model = [](const Exprs& x, const Exprs&) {
    const Expr h_dot_t2 = saturate(square(x[1] + x[3]) / max(2.0 + 2.0 * x[4], 1e-9));
    const Shading<Expr> shading =
        direct_terms(x[0], x[2], splat<3>(x[5]), x[kDensityColumn],
                     sggx_fibre_lobe(h_dot_t2, x[1], x[9]), p_s(x[0], x[1], x[7], x[9]));
    return Exprs{shading.scattered.x + shading.base_attenuation.x * x[6] * x[0] * (1.0 / kPi)};
  };
  return fit::assess(problem);
}

}  // namespace shadefit::fuzz
