#include "shadefit/skin/fits.h"

#include <algorithm>
#include <format>
#include <numeric>

#include "shadefit/skin/reference.h"

namespace shadefit::skin {
namespace {

using expr::Provenance;

/// Shared by the channels. The offset keeps a flat surface finite.
Expr relative_radius(const Expr& curvature, double max_curvature) {
  return expr::let("radius", 1.0 / (saturate(curvature * (1.0 / max_curvature)) + 2e-5));
}

/// D is a multiple of the clamped cosine plus an even function of the cosine, exactly. The
/// constants may be vectors.
Expr diffuse_form(const Expr& n_dot_l, const Expr& radius, const Exprs& c) {
  LET(bend, 1.0 / (radius + c[0]));
  LET(direct, 1.0 + bend * (c[1] + c[2] * bend));
  LET(away, abs(n_dot_l));
  LET(falloff, exp2(-away * (c[3] * radius + c[4] + c[5] * away)));
  LET(scattered, bend * (falloff * (c[6] + c[7] * bend) + c[8] * bend));
  return saturate(direct * saturate(n_dot_l) + scattered);
}

fit::Problem diffuse_problem(const Profile& profile, std::size_t channel, double max_curvature) {
  fit::Problem problem{.inputs = {{"n_dot_l", closed(-1, 1)},
                                  {"curvature", closed(0, checked("max_curvature", max_curvature,
                                                                  kMaxCurvatures))}}};
  problem.target = [&profile, channel](const Columns& points) {
    return Columns{diffuse(profile, points)[channel]};
  };
  return problem;
}

/// The channel's scattering distance, as an angle on the tightest surface.
double spread_of(const Profile& profile, std::size_t channel, double max_curvature) {
  return 0.5 * profile.radius_holding(0.85, channel) * max_curvature;
}

fit::Parameter scaled(std::size_t index, double start, double scale, double low = -40.0) {
  return {std::format("c{}", index), closed(low * scale, 40.0 * scale), start * scale};
}

/// Three decaying terms whose weights add up to 1. The constants may be vectors.
Expr transmittance_form(const Expr& thickness, const Exprs& c) {
  LET(narrow, exp2(-thickness * (c[0] + c[1] * thickness)));
  LET(middle, exp2(-thickness * (c[2] + c[3] * thickness)));
  LET(wide, exp2(-thickness * (c[4] + c[5] * thickness)));
  return lerp(lerp(wide, middle, c[6]), narrow, c[7]);
}

}  // namespace

Exprs constants_by_channel(const std::vector<fit::Fit>& channels) {
  Exprs constants;
  for (std::size_t i = 0; i < channels.at(0).constants.size(); ++i) {
    Exprs lanes;
    for (const fit::Fit& fit : channels) {
      lanes.emplace_back(fit.constants.at(i));
    }
    constants.push_back(expr::bundle(lanes));
  }
  return constants;
}

std::vector<fit::Fit> fit_diffuse(const Profile& profile, double max_curvature) {
  std::vector<fit::Fit> fits;
  for (std::size_t channel = 0; channel < profile.channels().size(); ++channel) {
    fit::Problem problem = diffuse_problem(profile, channel, max_curvature);
    const double s = spread_of(profile, channel, max_curvature);
    problem.name = std::format("diffuse_fit_{}", "rgba"[channel]);
    problem.about = {"One channel of the scattered light that replaces saturate(n.l).",
                     Provenance::ours, "a dimmed cosine plus an exponential about the terminator"};
    problem.parameters = {
        scaled(0, 1.0, s, 0.0),       scaled(1, 0.1, s),         scaled(2, -1.5, s * s),
        scaled(3, 1.6, 1.0 / s, 0.0), scaled(4, 0.1, 1.0, -2.0), scaled(5, 0.0, 1.0, -2.0),
        scaled(6, 0.35, s),           scaled(7, 0.0, s * s),     scaled(8, 0.0, s * s)};
    problem.model = [max_curvature](const Exprs& x, const Exprs& c) {
      return Exprs{diffuse_form(x[0], relative_radius(x[1], max_curvature), c)};
    };
    fits.push_back(fit::solve(problem, {.starts = 3, .grid = 41, .probes = 8192}));
  }
  return fits;
}

expr::Formula combine_diffuse_fits(const std::string& name, const std::vector<fit::Fit>& channels) {
  const Exprs constants = constants_by_channel(channels);
  const fit::Fit& worst = *std::ranges::max_element(channels, {}, &fit::Fit::max_error);
  const Range curvatures = worst.inputs[1].range;
  const expr::About about{
      "Scattered light that replaces saturate(n.l), without a LUT; n_dot_l is not clamped. "
      "Curvature is in 1/mm, and is clamped to its range.",
      Provenance::ours, worst.about.source, worst.error_text() + " in the worst channel"};
  const auto body = [&](const Expr& n_dot_l, const Expr& curvature) {
    return diffuse_form(n_dot_l, relative_radius(curvature, curvatures.high), constants);
  };
  return {expr::define(name, about, "n_dot_l, curvature", body),
          {{"n_dot_l", closed(-1, 1)}, {"curvature", curvatures}}};
}

fit::Fit fit_spherical_gaussian(const Profile& profile, std::size_t channel, double max_curvature) {
  fit::Problem problem = diffuse_problem(profile, channel, max_curvature);
  const double s = spread_of(profile, channel, max_curvature);
  problem.name = "spherical_gaussian";
  problem.about = {"A spherical Gaussian convolved with the cosine.", Provenance::published,
                   "Pettineo's method with Hill's cosine fit; the sharpness is fitted by us"};
  problem.parameters = {scaled(0, 1.0, 1.0 / (s * s), 0.0), scaled(1, 0.5, 1.0 / s, 0.0),
                        scaled(2, 0.5, 1.0, 0.1)};
  problem.model = [max_curvature](const Exprs& x, const Exprs& c) {
    const Expr radius = relative_radius(x[1], max_curvature);
    const Expr sharpness = radius * (c[0] * radius + c[1]) + c[2];
    const Expr e = exp(-sharpness);
    const Expr lost = max(1.0 / sharpness - 2.0 * e * e, 1e-12);
    const Expr width = sqrt(lost) / 1.44;
    const Expr lobe =
        select(abs(0.36 * x[0]) <= width, square(0.36 * x[0] + width) / sqrt(lost), saturate(x[0]));
    return Exprs{(1.0 - lost) * lobe + (e - e * e) / sharpness - e * e};
  };
  return fit::solve(problem, {.starts = 1, .grid = 33, .probes = 4096});
}

expr::Formula fit_transmittance(const Profile& profile, const std::string& name) {
  std::vector<fit::Fit> fits;
  double reach = 0.0;
  for (std::size_t channel = 0; channel < profile.channels().size(); ++channel) {
    // The input is a logarithm, since the profile's scales may lie far apart.
    const Range depths = closed(log2(profile.radius_holding(1e-4, channel)),
                                log2(profile.radius_holding(1.0 - 1e-4, channel)));
    reach = max(reach, exp2(depths.high));
    fit::Problem problem{.name = name, .inputs = {{"log_thickness", depths}}};
    for (const double share : {0.2, 0.6, 0.95}) {
      const double rate = 1.0 / profile.radius_holding(share, channel);
      problem.parameters.push_back(scaled(problem.parameters.size(), 0.3, rate, 0.0));
      problem.parameters.push_back(scaled(problem.parameters.size(), 1.0, rate * rate, 0.0));
    }
    problem.parameters.push_back({"c6", closed(0, 1), 0.7});
    problem.parameters.push_back({"c7", closed(0, 1), 0.3});
    problem.model = [](const Exprs& x, const Exprs& c) {
      return Exprs{transmittance_form(exp2(x[0]), c)};
    };
    const Piecewise within = profile.channels()[channel].rings.integral();
    problem.target = pointwise([&](std::span<const double> x) { return 1.0 - within(exp2(x[0])); });
    fits.push_back(fit::solve(problem, {.power = 32, .starts = 2, .grid = 96, .probes = 1024}));
  }
  const expr::About about{
      "The share of the light on the far side that comes through this many mm, as in an ear or a "
      "leaf. Multiply it by the albedo, and by saturate(-n.l).",
      Provenance::ours, "three exponentials, fitted to the integral of Jimenez et al. 2010",
      std::ranges::max(fits, {}, &fit::Fit::max_error).error_text() + " in the worst channel"};
  const auto body = [&](const Expr& thickness) {
    return transmittance_form(thickness, constants_by_channel(fits));
  };
  return {expr::define(name, about, "thickness", body),
          {{"thickness", expr::Domain(at_least(0)).typically(0, reach)}}};
}

Gaussians fit_gaussians(const Profile& profile, std::size_t count) {
  checked("count", static_cast<double>(count), closed(1, 12));
  const std::size_t channels = profile.channels().size();
  const auto log_radii = [&](double share) {
    Range range{kInfinity, -kInfinity};
    for (std::size_t channel = 0; channel < channels; ++channel) {
      range.low = min(range.low, log2(profile.radius_holding(share, channel)));
      range.high = max(range.high, log2(profile.radius_holding(1.0 - share, channel)));
    }
    return range;
  };
  const Range radii = log_radii(1e-4);
  const Range bulk = log_radii(0.08);
  fit::Problem problem{.name = "gaussians", .inputs = {{"log_r", radii}}};
  for (std::size_t i = 0; i < count; ++i) {
    const double share = (static_cast<double>(i) + 0.5) / static_cast<double>(count);
    problem.parameters.push_back({std::format("log_sigma{}", i), radii,
                                  max(lerp(bulk.low - 1.0, bulk.high, share), radii.low)});
  }
  for (std::size_t i = 0; i < count * channels; ++i) {
    problem.parameters.push_back(
        {std::format("weight{}", i), closed(1e-9, 1), 0.9 / static_cast<double>(count)});
  }
  problem.model = [&](const Exprs& x, const Exprs& c) {
    Exprs within;
    for (std::size_t channel = 0; channel < channels; ++channel) {
      Expr beyond;
      Expr total;
      for (std::size_t i = 0; i < count; ++i) {
        const Expr& weight = c[(channel + 1) * count + i];
        beyond = beyond + weight * exp(-0.5 * exp2(2.0 * (x[0] - c[i])));
        total = total + weight;
      }
      within.push_back(1.0 - beyond / total);
    }
    return within;
  };
  problem.target = [&](Columns x) {
    std::ranges::transform(x[0], x[0].begin(), [](double log_r) { return exp2(log_r); });
    return profile.encircled(x);
  };
  const Column c = fit::solve(problem, {.starts = 2, .grid = 256, .probes = 2048}).constants;

  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return c[i]; });
  Gaussians result{{}, Columns(channels)};
  for (const std::size_t i : order) {
    result.variances.push_back(exp2(2.0 * c[i]));
    for (std::size_t channel = 0; channel < channels; ++channel) {
      const auto weights = std::span(c).subspan((channel + 1) * count, count);
      result.weights[channel].push_back(weights[i] / std::reduce(weights.begin(), weights.end()));
    }
  }
  return result;
}

}  // namespace shadefit::skin
