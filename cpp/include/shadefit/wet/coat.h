// A clear coat, rough or smooth, on a diffuse or a glossy base. It is reciprocal and conserves
// energy. Roughness is perceptual: GGX's alpha is its square.
#pragma once

#include "shadefit/products/products.h"

namespace shadefit::wet {

/// Fits these functions to the slab, for a coat of this index:
///
///   coat_reflectance(cosine, coat_roughness)         the albedo of the coat's own highlight
///   coat_highlight(n_dot_l, n_dot_v, l_dot_v, coat_roughness)
///   coated_diffuse(n_dot_l, n_dot_v, albedo, coat_roughness)
///   coated_gloss(n_dot_l, n_dot_v, l_dot_v, f0, roughness, coat_roughness)
///   coated_gloss_albedo(n_dot_v, f0, roughness, coat_roughness)
///   coated_roughness(roughness, coat_roughness)
Products coat_products(double ior);

}  // namespace shadefit::wet
