// From an artist's colour to a deep medium of isotropic scatterers under a smooth surface. The
// colour is the share that comes back, of the light that enters along the normal.
#pragma once

#include "shadefit/products/products.h"

namespace shadefit::skin {

inline constexpr Range kMediumIndices = closed(1, 2);

/// (colour, ior) -> the single-scattering albedo, by inverting slab::half_space_albedo.
Columns exact_medium_albedo(const Columns& points);

/// The shader function medium_albedo(colour, ior), which is fitted to that, and its rival.
Products medium_products();

}  // namespace shadefit::skin
