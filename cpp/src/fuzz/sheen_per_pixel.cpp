// The model of sheen_model.h for any material, so that density, spread and tilt may vary per pixel.
#include <format>

#include "fuzz/domains.h"
#include "fuzz/sheen_material.h"
#include "fuzz/traced.h"

namespace shadefit::fuzz {
namespace {

/// A material, in the variables that the fitted terms use.
struct Nap {
  Nap(Expr depth, Expr shape, Expr cosine)
      : density(std::move(depth)),
        alpha(std::move(shape)),
        t_dot_n(std::move(cosine)),
        thick(expr::let("thick", density / (density + 0.7))),
        narrow(expr::let("narrow", 1.0 - alpha)),
        upright(expr::let("upright", saturate(square(t_dot_n)))) {}

  Expr density, alpha, t_dot_n;
  /// Each runs from 0 to 1.
  Expr thick, narrow, upright;
};

constexpr std::size_t kLayerConstants = 19;

Layer layer_of(const Nap& nap, std::span<const Expr> c) {
  const auto trend = [&](std::size_t i) {
    return c[i] + c[i + 1] * nap.thick + nap.narrow * (c[i + 2] + c[i + 3] * nap.upright);
  };
  LET(standing, nap.narrow * nap.upright);
  LET(clear, exp2(-nap.density * max(trend(0) + c[16] * standing * nap.thick, 0.1)));
  LET(returned, (1.0 - clear) * saturate(trend(4) + c[17] * standing * nap.narrow));
  LET(mean_up, returned * saturate(nap.thick * trend(8) + c[18]));
  LET(bounces, nap.density * max(trend(12), 0.0));
  return {nap.alpha, bounces, clear, 1.0 - clear - returned, mean_up};
}

Fate<Expr> fate_in(const Nap& nap, const Beam<Expr>& beam, std::span<const Expr> c) {
  // Fibres mirror light onto a cone. This is how far that cone dips, and how wide it spreads.
  LET(dip,
      nap.narrow * (beam.t_dot_w * nap.t_dot_n * (c[0] + c[1] * nap.narrow) + c[2] * beam.cosine));
  LET(width2,
      square(beam.area) * (c[3] + 0.5 * nap.narrow * (1.0 - nap.upright)) + c[4] * nap.alpha);
  LET(rising, 0.5 - 0.5 * dip * inverse_sqrt(max(square(dip) + width2, 1e-4)));
  LET(first_depth, nap.density / (nap.density * beam.depth + 2.0));
  LET(height, sqrt(beam.cosine));
  LET(cover, c[5] + c[6] * nap.thick + c[7] * rising + c[8] * beam.area +
                 c[9] * nap.narrow * nap.upright + c[10] * height + c[11] * beam.unscattered);
  LET(escape, rising / (1.0 + max(first_depth * cover, 0.0)));
  LET(upwards, c[12] + c[13] * escape +
                   nap.thick * (c[14] + c[15] * escape + c[16] * height + c[17] * nap.alpha +
                                c[18] * rising));
  return fate_of(beam, escape, upwards);
}

std::tuple<Layer, Ray, Ray> any_material(const Exprs& x, const Exprs& c) {
  const Nap nap(x[8], x[9], x[7]);
  const auto ray = [&](const Expr& n_dot_w, const Expr& t_dot_w) {
    const Beam<Expr> beam = fibre_beam(n_dot_w, t_dot_w, nap.density, nap.alpha);
    return Ray{beam, fate_in(nap, beam, std::span(c).subspan(kLayerConstants))};
  };
  return {layer_of(nap, c), ray(x[0], x[1]), ray(x[2], x[3])};
}

/// Each shot has a material of its own.
TracedRows trace_materials(double max_density, std::uint64_t seed) {
  Random random(seed);
  std::vector<slab::Shot> shots;
  for (int i = 0; i < 2500; ++i) {
    const slab::Fibres fibres{
        max_density * pow(random.uniform(), 1.5 + 0.5 * std::log10(max(max_density, 1.0))),
        random.uniform(kMinAlpha, 1.0),
        {1.0, random.uniform(0.3, 1.0), random.uniform()},
        random.uniform(0.0, 0.5 * kPi)};
    const slab::Rgb base{floor(2.0 * random.uniform()), pow(random.uniform(), 3.0),
                         random.uniform()};
    shots.push_back(random_shot(fibres, base, 0.02, random));
  }
  return traced_rows(shots, {.paths = 1024, .seed = seed});
}

Column fit_any_material(TracedRows rows) {
  rows.once = albedo_of_once({rows.x[0], rows.x[1], rows.x[7], rows.x[9], rows.x[8]})[0];
  Column scales;
  for (const auto& [albedo, base, density] : std::views::zip(rows.x[5], rows.x[6], rows.x[8])) {
    // This is about 1 / the material's typical radiance.
    scales.push_back(6.0 / (0.02 + 0.6 * base + 0.3 * albedo * density / (0.5 + density)));
  }
  const Column starts{2.3,  0.4,  0.0, -0.6, 0.5,  0.06, 0.0, -0.15, 1.0,  -0.25, 0.0, 0.15, 1.8,
                      -0.5, -0.8, 1.4, -2.6, -0.4, 0.02, 0.5, 0.6,   -0.2, 0.05,  0.2, 7.0,  -4.9,
                      -5.2, 1.3,  2.3, 1.5,  -2.6, 0.0,  0.1, 0.24,  0.6,  -0.15, 0.1, 0.6};
  return fit_to(rows, scales, any_material, fit::parameters_starting_at(starts, closed(-99, 99)));
}

}  // namespace

Products per_pixel_products(double max_density) {
  checked("max_density", max_density, kMaxDensities);
  const Column constants = fit_any_material(trace_materials(max_density, 1));
  const TracedRows fresh = trace_materials(max_density, 2);
  const fit::Fit radiance = assess_on(fresh, "sheen_radiance", any_material, constants);
  const Exprs c(constants.begin(), constants.end());

  const auto about = [&](std::string_view what, std::string_view use) {
    return expr::About{
        std::format("{} on fibres whose every argument may vary per pixel. {}", what, use),
        expr::Provenance::ours, radiance.about.source};
  };
  const auto fate = define(
      "sheen_fate",
      {"How any white fibres divide the light that they scatter.", expr::Provenance::ours,
       "a fit to the slab"},
      "beam, t_dot_n, density, alpha",
      [&](const Beam<Expr>& beam, const Expr& t_dot_n, const Expr& density, const Expr& alpha) {
        return fate_in({density, alpha, t_dot_n}, beam, std::span(c).subspan(kLayerConstants));
      });
  expr::About direct_about =
      about("One light",
            "The colour is light * (scattered + base_attenuation * base BRDF * base cosine).");
  direct_about.accuracy = radiance.error_text() + " against the slab, with its noise";
  const auto direct = define(
      "sheen_direct_light", direct_about, "n, t, u, v, albedo, base_albedo, density, alpha",
      [&](Float3 n, Float3 t, Float3 u, Float3 v, Float3 albedo, Float3 base_albedo,
          const Expr& density, const Expr& alpha) {
        LET(t_dot_n, dot(t, n));
        LET(n_dot_u, dot(n, u));
        LET(light, fibre_beam(n_dot_u, dot(t, u), density, alpha));
        LET(view, fibre_beam(dot(n, v), dot(t, v), density, alpha));
        LET(light_fate, invoke<Fate<Expr>>(fate, light, t_dot_n, density, alpha));
        LET(view_fate, invoke<Fate<Expr>>(fate, view, t_dot_n, density, alpha));
        LET(scattered, scattered_light(layer_of({density, alpha, t_dot_n}, c), {light, light_fate},
                                       {view, view_fate}, n_dot_u, dot(u, v), albedo, base_albedo));
        return Shading<Expr>{scattered, splat<3>(light.unscattered * view.unscattered)};
      });
  const auto ambient =
      define("sheen_ambient_light", about("Ambient light", kAmbientUse),
             "n, t, v, radiance, albedo, base_albedo, density, alpha",
             [&](Float3 n, Float3 t, Float3 v, Float3 sky, Float3 albedo, Float3 base_albedo,
                 const Expr& density, const Expr& alpha) {
               LET(t_dot_n, dot(t, n));
               LET(view, fibre_beam(dot(n, v), dot(t, v), density, alpha));
               LET(view_fate, invoke<Fate<Expr>>(fate, view, t_dot_n, density, alpha));
               const Layer layer = layer_of({density, alpha, t_dot_n}, c);
               LET(scattered, sky * scattered_sky(layer, {view, view_fate}, albedo, base_albedo));
               return Shading<Expr>{scattered, splat<3>(view.unscattered * layer.mean_unscattered)};
             });
  return {{.name = "fuzz",
           .summary = "",
           .formulas = expr::formulas_of(shader_domains(closed(0, max_density)), direct, ambient),
           .start_with = {"sheen_direct_light", "sheen_ambient_light"}},
          {radiance},
          {{radiance.name, assess_talk_on(fresh)}}};
}

}  // namespace shadefit::fuzz
