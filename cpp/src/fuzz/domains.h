// What the general functions and each material's have in common.
#pragma once

#include "shadefit/eval/formula.h"

namespace shadefit::fuzz {

using expr::define;
using expr::invoke;
using Float3 = const Vec3<Expr>&;

expr::Domains shader_domains(const Range& densities = at_least(0));

inline constexpr const char* kAmbientUse =
    "The colour is scattered + base_attenuation * (the base's ambient diffuse and specular). "
    "`radiance` comes from mean_radiance.";

}  // namespace shadefit::fuzz
