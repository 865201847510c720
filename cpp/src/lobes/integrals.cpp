#include "shadefit/lobes/integrals.h"

#include <format>
#include <stdexcept>

#include "lobes/cubature.h"
#include "shadefit/math/quadrature.h"
#include "shadefit/optics/fresnel.h"
#include "shadefit/parallel/parallel.h"

namespace shadefit::lobes {
namespace {

/// The azimuths that tell all about a lobe, given its symmetries.
Range distinct_azimuths(const Traits& traits) {
  return traits.mirrors_y ? closed(0, traits.mirrors_x ? 0.5 * kPi : kPi) : closed(-kPi, kPi);
}

/// The mean albedo by a product rule in sqrt(n_dot_v) and the azimuth.
Integrals mean_by_rule(const Lobe& lobe, const Column& parameters, int order,
                       const Effort& effort) {
  const QuadratureRule roots = gauss_legendre(order, 0.0, 1.0);
  const Range turn = distinct_azimuths(lobe.traits());
  const int azimuths = static_cast<int>(std::round(order * (turn.high - turn.low) / kPi));
  const QuadratureRule around =
      midpoint_rule(lobe.traits().isotropic ? 1 : azimuths, turn.low, turn.high);
  const Columns grid = tensor_grid({roots.nodes, around.nodes});
  Views views{grid[0], {}, grid[1]};
  for (double& cosine : views.n_dot_v) {
    cosine *= cosine;
  }
  for (const double value : parameters) {
    views.parameters.emplace_back(row_count(grid), value);
  }
  const Integrals albedos = integrate(lobe, views, {}, effort);
  Integrals mean{Columns(lobe.channels(), Column(1)), Column(1)};
  for (std::size_t i = 0; i < row_count(grid); ++i) {
    const double weight = 4.0 * grid[0][i] * views.n_dot_v[i] *
                          roots.weights[i / around.nodes.size()] /
                          static_cast<double>(around.nodes.size());
    for (std::size_t k = 0; k < lobe.channels(); ++k) {
      mean.values[k][0] += weight * albedos.values[k][i];
    }
    mean.error[0] += weight * albedos.error[i];
  }
  return mean;
}

}  // namespace

Integrals integrate(const Lobe& lobe, const Views& views, const Weights& weights,
                    const Effort& effort) {
  validate(lobe, views);
  const Integrand integrand(lobe, weights, views.extras.size(), effort);
  const std::size_t rows = views.n_dot_v.size();
  Integrals result{Columns(integrand.outputs, Column(rows)), Column(rows)};
  parallel::for_chunks(rows, 16, [&](std::size_t begin, std::size_t end) {
    Cubature cubature(integrand);
    for (std::size_t row = begin; row < end; ++row) {
      result.error[row] = cubature.run(views, row);
      for (std::size_t k = 0; k < integrand.outputs; ++k) {
        result.values[k][row] = cubature.totals()[k];
      }
    }
  });
  return result;
}

Integrals mean_albedo(const Lobe& lobe, const Columns& parameters, std::size_t rows,
                      const Effort& effort) {
  rows = parameters.empty() ? rows : row_count(parameters);
  Integrals result{Columns(lobe.channels(), Column(rows)), Column(rows)};
  parallel::for_each(rows, [&](std::size_t row) {
    const Column point = row_of(parameters, row);
    Integrals mean = mean_by_rule(lobe, point, 8, effort);
    double change = kInfinity;
    for (int order = 16; order <= 128 && change > effort.tolerance; order *= 2) {
      const Integrals coarser = std::exchange(mean, mean_by_rule(lobe, point, order, effort));
      change = 0.0;
      for (std::size_t k = 0; k < lobe.channels(); ++k) {
        change = max(change, abs(mean.values[k][0] - coarser.values[k][0]));
        result.values[k][row] = mean.values[k][0];
      }
    }
    result.error[row] = mean.error[0] + change;
  });
  return result;
}

Weights schlick_weights() {
  return {[](Direction l, Direction v, const Exprs& /*extras*/) {
    const Expr edge = optics::fifth_power(1.0 - 0.5 * length(l + v));
    return Exprs{1.0 - edge, edge};
  }};
}

Weights zonal_weights(int bands, bool about_mirror) {
  checked("bands", bands, closed(1, 32));
  return {[=](Direction l, Direction v, const Exprs& /*extras*/) {
    const Expr cosine = about_mirror ? l.z * v.z - l.x * v.x - l.y * v.y : l.z;
    Exprs harmonics;
    Expr before = 0.0;
    Expr legendre = 1.0;
    for (int band = 0; band < bands; ++band) {
      const double odd = 2.0 * band + 1.0;
      harmonics.push_back(sqrt(odd / (4.0 * kPi)) * legendre);
      before = std::exchange(legendre,
                             odd / (band + 1.0) * cosine * legendre - band / (band + 1.0) * before);
    }
    return harmonics;
  }};
}

Target albedo_target(const Lobe& lobe, const Effort& effort) {
  return [=](const Columns& x) {
    const auto end = x.begin() + 1 + std::ssize(lobe.parameters());
    const Column azimuth = lobe.traits().isotropic ? Column() : x.back();
    return integrate(lobe, {x[0], {x.begin() + 1, end}, azimuth}, {}, effort).values;
  };
}

lut::Lut albedo_lut(const Lobe& lobe, std::size_t size) {
  std::vector<lut::Axis> axes{{"n_dot_v", 0.0, 1.0, size, 2.0}};
  for (const auto& [name, range] : lobe.parameters()) {
    axes.push_back({name, range.low, range.high, size});
  }
  if (!lobe.traits().isotropic) {
    const Range turn = distinct_azimuths(lobe.traits());
    axes.push_back({"azimuth", turn.low, turn.high, size});
  }
  if (axes.size() > 3) {
    throw std::invalid_argument(
        std::format("the albedo of {} has {} inputs, and a texture at most 3: fix a parameter, or "
                    "fit a formula",
                    lobe.name(), axes.size()));
  }
  return lut::tabulate(lobe.name() + "_albedo",
                       {std::format("The directional albedo of {}.", lobe.name()),
                        expr::Provenance::ours, "adaptive cubature"},
                       std::move(axes), lut::on_grid(albedo_target(lobe)));
}

}  // namespace shadefit::lobes
