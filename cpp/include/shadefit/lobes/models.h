// The built-in lobes. Those of GGX have height-correlated masking.
#pragma once

#include "shadefit/lobes/lobe.h"

namespace shadefit::lobes {

/// Over roughness, with F = 1.
const Lobe& ggx();

/// Over alpha_x and alpha_y, with F = 1.
const Lobe& anisotropic_ggx();

/// Over roughness and ior: GGX reflection with a dielectric's exact Fresnel term.
const Lobe& rough_dielectric();

/// Over alpha: the sheen of Estevez and Kulla 2017, with Neubelt's visibility.
const Lobe& charlie();

}  // namespace shadefit::lobes
