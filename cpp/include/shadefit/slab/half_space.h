// A deep medium of isotropic scatterers, solved without tracing paths.
#pragma once

#include "shadefit/expr/expr.h"

namespace shadefit::slab {

/// Chandrasekhar's H function for the single-scattering albedo `omega`, to 1e-8.
Expr chandrasekhar_h(const Expr& cosine, const Expr& omega);

/// Under a smooth surface: the share that comes back, of the light that enters along the normal.
double half_space_albedo(double omega, double ior);

}  // namespace shadefit::slab
