#include "shadefit/effects/glass_fits.h"

#include <format>

#include "shadefit/effects/glass.h"
#include "shadefit/effects/shaders.h"

namespace shadefit::effects {
namespace {

Target cone_target(double ior) {
  checked("ior", ior, kGlassIndices);
  return pointwise([ior](auto x) { return refraction_cone(x[0], x[1], ior); });
}

std::string cone_summary(double ior) {
  return std::format("refraction_cone for an index of {:g}.", ior);
}

}  // namespace

fit::Contest fit_subsurface_offset(double ior) {
  checked("ior", ior, kIceIndices);
  fit::Problem problem{
      .name = "subsurface_offset_fit",
      .about = {std::format("subsurface_offset for an index of {:g}.", ior), expr::Provenance::ours,
                "offset limiting, scaled by a line in v.z"},
      .inputs = {{"sine", closed(0, 1)}, {"cosine", closed(cos(80.0 * kPi / 180.0), 1)}},
      .parameters = fit::numbered_parameters(2, closed(-9, 9)),
      .target = pointwise(
          [ior](auto x) { return -subsurface_offset<double>({x[0], 0.0, x[1]}, 1.0, ior).x; }),
      .chart = [](const Exprs& box) { return Exprs{safe_sqrt(1.0 - box[1] * box[1]), box[1]}; }};
  problem.model = [](const Exprs& x, const Exprs& c) { return Exprs{x[0] * (c[0] + c[1] * x[1])}; };
  return fit::solve_against(problem, {.starts = 1, .probes = 2048}, "offset limiting",
                            [](const Exprs& x) { return Exprs{x[0]}; });
}

expr::Formula subsurface_offset_of(const fit::Fit& fit) {
  expr::About about = fit.about;
  about.accuracy = fit.error_text() + ", per unit depth, up to 80 degrees";
  const auto body = [&](const Vec3<Expr>& v, const Expr& depth) {
    return xy(v) * (-fit.constants.at(0) * depth + (-fit.constants.at(1) * depth) * v.z);
  };
  return {expr::define(fit.name, about, "v, depth", body), domains()};
}

fit::Fit fit_refraction_cone(double ior) {
  fit::Problem problem{
      .name = "refraction_cone_fit",
      .about = {cone_summary(ior), expr::Provenance::ours, "a cubic in the facets' slope"},
      .inputs = {{"alpha", closed(0, 0.5)}, {"share", closed(0, 0.8)}},
      .parameters = fit::numbered_parameters(3, closed(-9, 9)),
      .target = cone_target(ior)};
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(slope, facet_slope(x[0], x[1]));
    return Exprs{slope * polynomial(slope, c)};
  };
  return fit::solve(problem, {.starts = 1, .grid = 32, .probes = 4096});
}

lut::Lut refraction_cone_lut(double ior, std::size_t size) {
  return lut::tabulate("cone", {cone_summary(ior), expr::Provenance::ours, "exact refraction"},
                       {{"alpha", 0.0, 0.5, size}, {"share", 0.0, 0.8, size, 2.0}},
                       lut::on_grid(cone_target(ior)));
}

}  // namespace shadefit::effects
