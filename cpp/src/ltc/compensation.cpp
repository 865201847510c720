#include "shadefit/lobes/compensation.h"

#include <format>
#include <stdexcept>

#include "ltc/outline.h"
#include "shadefit/emit/header.h"
#include "shadefit/math/half.h"
#include "shadefit/math/quadrature.h"
#include "shadefit/optics/microfacet.h"

namespace shadefit::lobes {
namespace {

/// The light that is lost at a direction, and its mean.
expr::Formula loss_formula(const Lobe& lobe, const Outline& outline, const Grid& grid) {
  Signature signature;
  signature.add(grid.textures(lobe.name() + "_losses"));
  signature.add("w", expr::unit_vector(), 3);
  for (const auto& [name, range] : lobe.parameters()) {
    signature.add(name, range);
  }
  const expr::About about{"The share of the light from w that the lobe loses, and its mean."};
  return signature.define(lobe.name() + "_loss", about, [&](const Exprs& x) {
    const auto w = Expr::unpack<Direction>(x[1]);
    const Outlook at =
        outline.outlook(w.z, {x.begin() + 2, x.end()}, normalize(Vec2<Expr>{w.x + 1e-12, w.y}));
    return expr::bundle(grid.read(std::span(x).first(1), outline.coordinates(at)));
  });
}

Columns losses_at(const expr::Formula& loss, const Grid& grid, const Views& views) {
  Columns points(3);
  for (std::size_t i = 0; i < views.n_dot_v.size(); ++i) {
    const auto [x, y, z] = direction_at(views.n_dot_v[i], views.azimuth[i]);
    append_rows(points, {{x}, {y}, {z}});
  }
  points.append_range(views.parameters);
  return expr::evaluate_columns(loss.tape(), points, {}, views_of(grid.textures("losses")));
}

/// The cosine-weighted mean of the table's own losses, for each row of parameters.
Column mean_losses(const Lobe& lobe, const expr::Formula& loss, const Grid& grid,
                   const Views& views) {
  const QuadratureRule roots = gauss_legendre(24, 0.0, 1.0);
  const QuadratureRule turns = midpoint_rule(lobe.traits().isotropic ? 1 : 28, -kPi, kPi);
  Column means(views.n_dot_v.size());
  for (std::size_t j = 0; j < roots.nodes.size(); ++j) {
    const double weight =
        4.0 * pow(roots.nodes[j], 3.0) * roots.weights[j] / static_cast<double>(turns.nodes.size());
    for (const double turn : turns.nodes) {
      const Column lost = losses_at(loss, grid,
                                    {Column(means.size(), square(roots.nodes[j])), views.parameters,
                                     Column(means.size(), turn)})[0];
      for (std::size_t i = 0; i < means.size(); ++i) {
        means[i] += weight * lost[i];
      }
    }
  }
  return means;
}

/// Fills the second channel. Only one texel of each set of parameters needs the work.
void store_means(const Lobe& lobe, const expr::Formula& loss, const Views& texels, Grid& grid) {
  const std::size_t slab = grid.texels() / (lobe.traits().isotropic ? 1 : grid.sizes.back());
  Views distinct{{}, Columns(texels.parameters.size())};
  for (std::size_t i = 0; i < slab; i += grid.sizes[0]) {
    distinct.n_dot_v.push_back(0.0);
    for (std::size_t k = 0; k < distinct.parameters.size(); ++k) {
      distinct.parameters[k].push_back(texels.parameters[k][i]);
    }
  }
  const Column means = mean_losses(lobe, loss, grid, distinct);
  for (std::size_t i = 0; i < grid.texels(); ++i) {
    grid.data[2 * i + 1] = means[i % slab / grid.sizes[0]];
  }
}

double furnace_error_of(const Lobe& lobe, const expr::Formula& loss, const Grid& grid) {
  const Views views = random_views(lobe, 1024, 2);
  const Column albedo = integrate(lobe, views, {}, {.tolerance = 5e-4}).values[0];
  const Columns stored = losses_at(loss, grid, views);
  const Column means = mean_losses(lobe, loss, grid, views);
  double worst = 0.0;
  for (std::size_t i = 0; i < albedo.size(); ++i) {
    worst = max(worst, abs(albedo[i] + stored[0][i] * means[i] / max(stored[1][i], 1e-6) - 1.0));
  }
  return worst;
}

}  // namespace

Compensation energy_compensation(const Lobe& source) {
  const Lobe lobe = source.grey();
  const Outline outline(lobe);
  const std::size_t axes = outline.proportions().size();
  if (axes > 4) {
    throw std::invalid_argument(std::format(
        "the losses of {} would need {} axes, and can have 4: fix a parameter", lobe.name(), axes));
  }
  Grid grid = Grid::within(std::array<std::size_t, 4>{64, 4096, 16384, 32768}[axes - 1],
                           outline.proportions(), 2);
  const Views texels = outline.views_at(grid.coordinates());
  const Column albedo = integrate(lobe, texels, {}, {.tolerance = 2e-3}).values[0];
  for (std::size_t i = 0; i < albedo.size(); ++i) {
    grid.data[2 * i] = saturate(1.0 - albedo[i]);
  }
  const expr::Formula loss = loss_formula(lobe, outline, grid);
  store_means(lobe, loss, texels, grid);
  const double error = furnace_error_of(lobe, loss, grid);

  const std::vector<GridTexture> textures = grid.textures(lobe.name() + "_losses");
  Signature signature;
  signature.add(textures);
  signature.add("l", expr::unit_vector(), 3);
  signature.add("v", expr::unit_vector(), 3);
  for (const auto& [name, range] : lobe.parameters()) {
    signature.add(name, range);
  }
  signature.add("mean_fresnel", expr::Domain(closed(0, 1)).by_default(1), 3);
  const expr::About about{
      std::format(
          "The BRDF to add to {} for the light that it loses. l and v are in tangent space.",
          lobe.name()),
      expr::Provenance::published, "Kulla and Conty 2017",
      std::format("a white furnace is within {}, measured on random views and parameters",
                  expr::at_most(error))};
  const auto body = [&](const Exprs& x) {
    const auto lost_at = [&](const Expr& w) {
      Exprs arguments{x[0], w};
      arguments.insert(arguments.end(), x.begin() + 3, x.end() - 1);
      return Expr::unpack<Vec2<Expr>>(call(loss.function(), arguments));
    };
    LET(from_light, lost_at(x[1]));
    LET(from_view, lost_at(x[2]));
    return Expr::pack(optics::multiple_scattering_lobe(1.0 - from_light.x, 1.0 - from_view.x,
                                                       1.0 - from_view.y,
                                                       Expr::unpack<Direction>(x.back())));
  };
  return {textures, signature.define(lobe.name() + "_multiple_scattering", about, body), error};
}

}  // namespace shadefit::lobes
