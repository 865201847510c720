// The functions of the effects headers.
#pragma once

#include <map>

#include "shadefit/eval/formula.h"

namespace shadefit::effects {

inline constexpr int kParallaxSteps = 16;
inline constexpr int kParallaxSecants = 1;

expr::Domains domains();

/// Every formula that needs no fitted constant, by subject.
std::map<std::string, std::vector<expr::Formula>> shader_formulas(
    int parallax_steps = kParallaxSteps, int secants = kParallaxSecants);

/// A base and `layers` more in one pass, wetted once by the wet topic's `wet_surface`:
/// (base, layer_1..., up, water_level, water_normal) -> a finished material.
expr::Formula layer_stack(std::size_t layers, const expr::Formula& wet_surface);

}  // namespace shadefit::effects
