// The caustics' tables and fits.
#include "shadefit/effects/caustic.h"

namespace shadefit::effects {
namespace {

expr::About about_direct(bool is_droplet, const char* source) {
  return {is_droplet ? "Light through a drop, relative to dry ground; add droplet_shadow. Its "
                       "arguments come from light_plane."
                     : "Irradiance on the iris, with its caustic and limbus, in place of n.l. Its "
                       "arguments come from light_plane.",
          expr::Provenance::ours, source};
}

constexpr const char* kAmbientSummary =
    "The factor on ambient light at a radius of the iris; the limbus is its dark rim.";

/// 1 well below 0, and 0 well above.
Expr falling_edge(const Expr& x) { return 1.0 / (1.0 + exp2(min(x, 15.0))); }

}  // namespace

lut::Lut Caustic::direct_lut(std::size_t size) const {
  const std::vector<fit::Variable> in = inputs();
  const double steepest = in[0].range.high;
  const double aspect = (in[2].range.high - in[2].range.low) / in[1].range.high;
  return lut::tabulate(
      lens_.is_droplet ? "droplet_caustic" : "eye_caustic",
      about_direct(lens_.is_droplet, "traced through a spherical cap"),
      {{in[0].name, 0.0, steepest, size, 1.5, 1.0},
       {in[1].name, 0.0, in[1].range.high, size},
       {in[2].name, in[2].range.low, in[2].range.high, size * std::lround(aspect)}},
      lut::on_grid([self = *this](const Columns& grid) { return self.direct(grid); }));
}

lut::Lut Caustic::ambient_lut(std::size_t size) const {
  return lut::tabulate(
      "eye_ambient", {kAmbientSummary, expr::Provenance::ours, "traced from the whole sky"},
      {{"radius", 0.0, 1.0, size}},
      lut::on_grid([self = *this](const Columns& grid) { return self.ambient(grid); }));
}

fit::Fit Caustic::fit_direct() const {
  const double dimming = lens_.is_droplet ? 0.5 : -0.5;
  fit::Problem problem{
      .name = lens_.is_droplet ? "droplet_caustic_fit" : "eye_caustic_fit",
      .about =
          about_direct(lens_.is_droplet,
                       "an ellipse of light that slides away from the source, fitted to the trace"),
      .inputs = inputs(),
      .parameters = fit::parameters_starting_at(
          {0.3, 0, 0, 0, 1.1, 0, 0, 0, 0, 0, 8, 0, 1.25, dimming, 0, 0, 0, 0, 0, 0},
          closed(-60, 60)),
      .target = [&](const Columns& points) { return direct(points); }};
  problem.model = [](const Exprs& x, const Exprs& c) {
    const Expr& s = x[0];
    LET(s2, s * s);
    LET(s8, square(square(s2)));
    LET(ahead, x[2] + s * (c[0] + c[1] * s2 + c[2] * s8 + c[3] * x[1] * x[1]));
    LET(spread, square(ahead * (c[4] + s2 * c[5] + s8 * c[6])) +
                    square(x[1] * (c[4] + s2 * c[7] + ahead * (s * c[8] + s8 * c[9]))));
    LET(inside, falling_edge((spread - 1.0) * (c[10] + c[11] * s * saturate(-ahead))));
    LET(level, c[12] + c[13] * s2 + c[14] * s8 + min(spread, 1.5) * (c[15] + c[16] * s2) +
                   ahead * (s * c[17] + s8 * (c[18] + c[19] * ahead)));
    return Exprs{inside * max(level, 0.0)};
  };
  return fit::solve(problem, {.power = 4, .starts = 6, .grid = 24, .iterations = 100});
}

fit::Fit Caustic::fit_ambient() const {
  fit::Problem problem{.name = "eye_ambient_fit",
                       .about = {kAmbientSummary, expr::Provenance::ours,
                                 "found by search, and fitted to the trace"},
                       .inputs = {{"radius", closed(0, 1)}},
                       .parameters = fit::parameters_starting_at(
                           {3.15, -2.05, 0.39, 0.77, -1.87, 4.18, -0.67, -1.58}, closed(-90, 90)),
                       .target = [&](const Columns& points) { return ambient(points); }};
  problem.model = [](const Exprs& x, const Exprs& c) {
    LET(rim, saturate(c[0] * x[0] + c[1]));
    LET(bow, saturate(c[2] * x[0] + c[3]));
    return Exprs{bow * (c[4] * x[0] + c[5] + c[6] * rim) + c[7]};
  };
  return fit::solve(problem, {.starts = 16, .grid = 64, .probes = 512});
}

}  // namespace shadefit::effects
