#include "shadefit/wet/products.h"

#include "shadefit/wet/material.h"

namespace shadefit::wet {
namespace {

using Float3 = Vec3<Expr>;

expr::FunctionPtr wet_surface_of(const expr::FunctionPtr& film, const expr::FunctionPtr& porous) {
  const expr::About about{
      "A material from dry to puddle: wetness + flood darkens it up to 1/2, makes it shine from "
      "there, and from 3/4 levels its specular normal to the water's. Metal keeps its colour.",
      expr::Provenance::ours, "the film and porous fits, blended by porosity"};
  const auto body = [&](const Surface<Expr>& dry, const Expr& wetness, const Expr& flood,
                        const Float3& water_normal) {
    LET(w, wetness + flood);
    LET(damp, ramp(w, 0.0, 0.5) * (1.0 - dry.metalness));
    LET(shine, ramp(w, 0.5, 1.0));
    LET(level, ramp(w, 0.75, 1.0));
    LET(under_film, expr::invoke<Float3>(film, dry.albedo, damp));
    LET(soaked, expr::invoke<Float3>(porous, dry.albedo, damp));
    return WetSurface<Expr>{lerp(under_film, soaked, dry.porosity),
                            lerp(dry.roughness, min(dry.roughness, 0.02), shine),
                            lerp(dry.f0, Expr(kWaterF0), shine),
                            lerp(dry.occlusion, Expr(1.0), level),
                            dry.normal,
                            safe_normalize(lerp(dry.normal, water_normal, level))};
  };
  return expr::define("wet_surface", about, "dry, wetness, flood, water_normal", body);
}

}  // namespace

Products products(const Liquid& liquid) {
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
  for (const Model model : {Model::film, Model::porous}) {
    for (const int ops : {2, 3}) {
      const fit::Contest contest = fit_albedo(model, ops, liquid);
      out.add(contest, wetting_of(model, ops, contest.ours));
    }
  }
  out.header.formulas.emplace_back(wet_surface_of(out.formula("film_albedo_fit").function(),
                                                  out.formula("porous_albedo_fit").function()),
                                   domains());
  const Columns film = film_constants({{liquid.n_liquid}, {liquid.n_solid}});
  out.constants = {{"trapped", film[0][0], "For a clear film of this liquid."},
                   {"contact", film[1][0]},
                   {"k", liquid.k}};
  return out;
}

}  // namespace shadefit::wet
