#include "shadefit/wet/products.h"

#include <algorithm>

#include "shadefit/optics/reference.h"
#include "shadefit/slab/slab.h"
#include "shadefit/wet/coat.h"
#include "shadefit/wet/material.h"

namespace shadefit::wet {
namespace {

using Float3 = Vec3<Expr>;

/// Of each shot in R, G and B, without the film's mirror reflection.
Column body_albedos(const Liquid& liquid, std::span<const slab::Shot> shots, std::uint64_t paths) {
  const double mirrored = optics::mean_fresnel(liquid.n_liquid);
  Column albedos;
  for (const slab::Walk& found : slab::walk(shots, {.paths = paths})) {
    for (const double albedo : found.albedo.mean) {
      albedos.push_back((albedo - mirrored) / (1.0 - mirrored));
    }
  }
  return albedos;
}

/// A metal under a film darkens along the film's curve, but less. This fits by how much.
fit::Fit fit_metal_darkening(const Liquid& liquid, const fit::Fit& film) {
  const slab::Rgb f0{0.9, 0.6, 0.3};
  fit::Table table{Columns(2), Columns(1)};
  std::vector<slab::Shot> shots;
  for (const double roughness : linspace(0.05, 1.0, 12)) {
    shots.push_back({{slab::Surface{liquid.n_liquid}, slab::Ggx{f0, square(roughness)}}});
    append_rows(table.x, {{f0.begin(), f0.end()}, Column(3, roughness)});
  }
  table.y[0] = body_albedos(liquid, shots, 65536);
  fit::Problem problem{
      .name = "wet_metal",
      .about = {"The colour of a GGX metal under a film, in uniform light.", expr::Provenance::ours,
                "the film's curve, weakened to fit the slab"},
      .inputs = {{"dry", closed(0, 1)}, {"roughness", closed(0, 1)}},
      .parameters = fit::parameters_starting_at({0.1, 2.0}, closed(0, 9)),
      .table = table};
  problem.model = [&](const Exprs& x, const Exprs& c) {
    const Expr amount = max(film.constants[0], 0.0) * (c[0] + c[1] * square(x[1]));
    return Exprs{x[0] / (1.0 + amount * (1.0 - x[0]))};
  };
  return fit::solve(problem, {.power = 8, .starts = 1});
}

/// A film bends light steeply into wet grains, which scatter it on downwards. So it darkens them
/// more than it darkens a Lambertian base.
fit::Fit fit_drowning(const Liquid& liquid) {
  constexpr double kWetCosine = 0.96;
  const Column soaked{0.05, 0.12, 0.25, 0.4, 0.55, 0.7};
  const Column grains = formula_named(reference_formulas(),
                                      "grain_albedo")(Columns{soaked, Column(6, kWetCosine)})[0];
  std::vector<slab::Shot> shots;
  for (const std::size_t i : {0, 3}) {
    const slab::Rgb albedo{grains[i], grains[i + 1], grains[i + 2]};
    shots.push_back({{slab::Surface{liquid.n_liquid}, slab::Medium{1000, albedo, kWetCosine}}});
  }
  fit::Problem problem{.name = "drowned_albedo",
                       .about = {"The colour of wet grains under a film, in uniform light.",
                                 expr::Provenance::ours, "a fit to the slab"},
                       .inputs = {{"soaked", closed(0, 1)}},
                       .parameters = fit::parameters_starting_at({0.5}, closed(0, 1)),
                       .table = fit::Table{{soaked}, {body_albedos(liquid, shots, 16384)}}};
  problem.model = [](const Exprs& x, const Exprs& c) {
    return Exprs{x[0] + c[0] * (x[0] * x[0] - x[0])};
  };
  return fit::solve(problem, {.power = 8, .starts = 1});
}

expr::FunctionPtr wet_surface_of(const expr::FunctionPtr& film, const expr::FunctionPtr& porous,
                                 const Column& metal, double drowning) {
  const expr::About about{
      "A material from dry to puddle: wetness + flood darkens it up to 1/2, covers it with a film "
      "from there, and from 3/4 levels its specular normal to the water's. Metal keeps its "
      "roughness.",
      expr::Provenance::ours, "the film and porous fits, blended by porosity"};
  const auto body = [&](const Surface<Expr>& dry, const Expr& wetness, const Expr& flood,
                        const Float3& water_normal) {
    LET(w, wetness + flood);
    LET(damp, ramp(w, 0.0, 0.5));
    LET(covered, ramp(w, 0.5, 1.0));
    LET(level, ramp(w, 0.75, 1.0));
    LET(dielectric, 1.0 - dry.metalness);
    LET(darkening, lerp(metal[0] + metal[1] * square(dry.roughness), Expr(1.0), dielectric));
    LET(under_film, expr::invoke<Float3>(film, dry.albedo, damp * darkening));
    LET(soaked, expr::invoke<Float3>(porous, dry.albedo, damp));
    LET(drowned, soaked + drowning * covered * (soaked * soaked - soaked));
    return WetSurface<Expr>{lerp(under_film, drowned, dry.porosity * dielectric),
                            lerp(dry.roughness, min(dry.roughness, 0.02), covered * dielectric),
                            lerp(dry.f0, Expr(kWaterF0), covered),
                            lerp(dry.occlusion, Expr(1.0), level),
                            dry.normal,
                            safe_normalize(lerp(dry.normal, water_normal, level))};
  };
  return expr::define("wet_surface", about, "dry, wetness, flood, water_normal", body);
}

}  // namespace

Products wetting_products(const Liquid& liquid) {
  Products out{
      {.name = "wet",
       .summary = "Wet surfaces. wet_surface takes a whole material from dry to puddle; the albedo "
                  "fits are its parts. Colours are linear, and normals are in tangent space.",
       .formulas = shader_formulas(),
       .start_with = {"wet_surface", "flood_level", "drying_wetness"}}};
  for (const char* rival :
       {"wet_surface_lagarde", "wet_surface_lagarde_flood", "wet_surface_naughty_dog"}) {
    out.header.specialised[rival] = "Use it to match an engine's look; wet_surface is our default.";
  }
  out.header.specialised["layered_brdf"] =
      "Use it only to compare with: coated_diffuse and coated_gloss conserve energy.";
  for (const Model model : {Model::film, Model::porous}) {
    for (const int ops : {2, 3}) {
      const fit::Contest contest = fit_albedo(model, ops, liquid);
      out.add(contest, wetting_of(model, ops, contest.ours));
    }
  }
  const fit::Fit film_fit = *std::ranges::find(out.fits, "film_albedo_fit", &fit::Fit::name);
  const Column metal = out.fits.emplace_back(fit_metal_darkening(liquid, film_fit)).constants;
  const double drowning = out.fits.emplace_back(fit_drowning(liquid)).constants[0];
  out.header.formulas.emplace_back(
      wet_surface_of(out.formula("film_albedo_fit").function(),
                     out.formula("porous_albedo_fit").function(), metal, drowning),
      domains());
  const Columns film = film_constants({{liquid.n_liquid}, {liquid.n_solid}});
  out.constants = {{"trapped", film[0][0], "For a clear film of this liquid."},
                   {"contact", film[1][0]},
                   {"k", liquid.k}};
  return out;
}

Products products(const Liquid& liquid) {
  Products out = wetting_products(liquid);
  out.append(coat_products(liquid.n_liquid));
  return out;
}

}  // namespace shadefit::wet
