#include "shadefit/skin/medium.h"

#include <algorithm>
#include <format>
#include <numeric>
#include <stdexcept>

#include "shadefit/skin/profile.h"
#include "shadefit/slab/half_space.h"
#include "shadefit/slab/slab.h"

namespace shadefit::skin {
namespace {

/// `root` is sqrt(1 - the single-scattering albedo), in which the colour is smooth.
double colour_of(double root, double ior) {
  return slab::half_space_albedo(1.0 - root * root, ior);
}

Expr root_form(const Expr& colour, const Expr& ior, std::span<const Expr> c) {
  LET(excess, ior - 1.0);
  LET(rise, polynomial(excess, c.first(3)));
  LET(linear, polynomial(excess, c.subspan(3, 3)));
  LET(quadratic, polynomial(excess, c.subspan(6, 4)));
  return (1.0 - colour) * (1.0 + rise * colour) / (1.0 + colour * (linear + quadratic * colour));
}

Expr van_de_hulst_root(const Expr& colour) {
  return 4.09712 + 4.20863 * colour - sqrt(9.59217 + colour * (41.6808 + 17.7126 * colour));
}

/// Rows of the colour, the index and the colour's slope. The slope turns errors of the root into
/// errors of the colour.
fit::Table medium_table() {
  const Columns rows = pointwise(4, [](std::span<const double> in, std::span<double> out) {
    const double root = square(in[0]);
    out[0] = colour_of(root, in[1]);
    out[1] = in[1];
    out[2] = (out[0] - colour_of(root + 1e-4, in[1])) * 1e4;
    out[3] = out[2] * root;
  })(tensor_grid({linspace(0.02, 0.999, 24), linspace(1.0, 2.0, 8)}));
  return {{rows[0], rows[1], rows[2]}, {rows[3]}};
}

/// The largest error in the colour that comes back, at points that were not fitted.
double worst_colour_error(const expr::Formula& albedo) {
  Columns points = tensor_grid({linspace(0.0, 1.0, 34), linspace(1.0, 2.0, 11)});
  points.push_back(albedo(points)[0]);
  return std::ranges::max(pointwise([](std::span<const double> in) {
    return abs(slab::half_space_albedo(in[2], in[1]) - in[0]);
  })(points)[0]);
}

/// R at these radii in mm. Between the middles of the rings, r R(r) is taken as linear.
Column traced_channel(double colour, double path, double ior, const Column& radii) {
  // The profile has all but reached its limit at a dark colour, and a white one has no end.
  const double albedo = exact_medium_albedo({{clamp(colour, 0.005, 0.98)}, {ior}})[0][0];
  const slab::Medium medium{slab::kDepths.high, {albedo, albedo, albedo}};
  const slab::Rings rings = slab::rings_of(
      {{slab::Surface{ior}, medium}, Vec3<double>{0.0, 0.0, 1.0}}, {.paths = 1U << 19U});
  Column middles;
  Column densities;
  for (std::size_t i = 0; i < rings.shares[0].size(); ++i) {
    middles.push_back(0.5 * (rings.radii[i] + rings.radii[i + 1]) * path);
    densities.push_back(rings.shares[0][i] / (rings.radii[i + 1] - rings.radii[i]));
  }
  Column values;
  for (const double r : radii) {
    const auto i = std::lower_bound(middles.begin() + 1, middles.end() - 1, r) - middles.begin();
    const double share = saturate((r - middles[i - 1]) / (middles[i] - middles[i - 1]));
    values.push_back(lerp(densities[i - 1], densities[i], share) / r);
  }
  return values;
}

}  // namespace

Columns exact_medium_albedo(const Columns& points) {
  return pointwise([](std::span<const double> in) {
    const double colour = checked("colour", in[0], closed(0, 1));
    const double ior = checked("ior", in[1], kMediumIndices);
    double low = 0.0;
    double high = 1.0;
    while (high - low > 1e-7) {
      const double root = 0.5 * (low + high);
      (colour_of(root, ior) > colour ? low : high) = root;
    }
    return 1.0 - high * high;
  })(points);
}

Products medium_products() {
  fit::Problem problem{
      .name = "medium_root",
      .about = {"The root of 1 - medium_albedo, scaled so that its error is the colour's.",
                expr::Provenance::ours, "a fit to the exact half-space under a smooth surface"},
      .inputs = {{"colour", closed(0, 1)}, {"ior", kMediumIndices}, {"slope", closed(0, 40)}},
      .parameters = fit::parameters_starting_at({0.5, 1, 0, 3, 6, 6, 0.5, 1, 1, 1}, closed(0, 999)),
      .table = medium_table()};
  problem.model = [](const Exprs& x, const Exprs& c) {
    return Exprs{x[2] * root_form(x[0], x[1], c)};
  };
  const fit::Fit ours = fit::solve(problem, {.power = 16, .starts = 1});
  problem.name = "van_de_hulst";
  problem.about = {problem.about.summary, expr::Provenance::published,
                   "van de Hulst's inversion, which ignores the surface"};
  problem.parameters.clear();
  problem.model = [](const Exprs& x, const Exprs&) {
    return Exprs{x[2] * van_de_hulst_root(x[0])};
  };

  const auto formula = [&](std::string accuracy) {
    const expr::About about{
        "The single-scattering albedo of a deep, isotropic medium that has this colour under a "
        "smooth surface. Call it for each channel.",
        expr::Provenance::ours, ours.about.source, std::move(accuracy)};
    const auto body = [&](const Expr& colour, const Expr& ior) {
      LET(root, root_form(colour, ior, Exprs(ours.constants.begin(), ours.constants.end())));
      return saturate(1.0 - root * root);
    };
    return expr::Formula(expr::define("medium_albedo", about, "colour, ior", body),
                         {{"colour", closed(0, 1)}, {"ior", kMediumIndices}});
  };
  const std::string error = expr::at_most(worst_colour_error(formula("")));
  return {{.name = "skin",
           .summary = "",
           .formulas = {formula(std::format("max {} in the colour that comes back", error))}},
          {ours},
          {{ours.name, fit::assess(problem)}}};
}

Profile Profile::traced(const Column& colour, const Column& mean_free_path, double ior) {
  checked("the number of channels", static_cast<double>(colour.size()), closed(1, 4));
  if (colour.size() != mean_free_path.size()) {
    throw std::invalid_argument(std::format("there are {} colours, but {} mean free paths",
                                            colour.size(), mean_free_path.size()));
  }
  check_all("colour", colour, closed(0, 1));
  check_all("mean_free_path", mean_free_path, closed(1e-5, 1e5));
  const auto [least, most] = std::ranges::minmax(mean_free_path);
  Column radii{least / 512.0};
  while (radii.back() < 2048.0 * most) {
    radii.push_back(radii.back() * exp2(1.0 / 6.0));
  }
  Columns values;
  for (const auto& [share, path] : std::views::zip(colour, mean_free_path)) {
    values.push_back(traced_channel(share, path, ior, radii));
  }
  return tabulated(radii, values);
}

}  // namespace shadefit::skin
