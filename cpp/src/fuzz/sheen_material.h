#pragma once

#include "shadefit/fuzz/products.h"

namespace shadefit::fuzz {

/// The two ways to shade a material's layer. Each adds its functions and their fits.
struct Wanted {
  bool direct = false;
  bool ambient = false;
};

/// Ours: see sheen_model.h.
void add_sheen(const Material& material, Wanted wanted, Products& out);
/// That of Patry 2020. `max_density` is the range of its fit of G.
void add_talk(const Material& material, Wanted wanted, double max_density, Products& out);
void add_deferred(const Material& material, Products& out);

/// The material's fibres, with this phase function.
Fibres fibres_of(const Material& material, Phase phase);

/// The comment of one of the material's functions.
expr::About about_material(const Material& material, std::string_view what, std::string_view use,
                           expr::Provenance provenance, std::string source);

inline constexpr const char* kDirectUse =
    "The fibres lean towards `comb`. The colour is light * (scattered + base_attenuation * base "
    "BRDF * base cosine).";

}  // namespace shadefit::fuzz
