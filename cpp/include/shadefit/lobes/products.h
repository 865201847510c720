// Albedos that need no sampler, each beside the form that engines ship.
#pragma once

#include "shadefit/products/products.h"

namespace shadefit::lobes {

/// The albedo behind the sheen of Zeltner et al. 2022, over (n_dot_v, roughness): that of a slab of
/// upright white fibres with a density of 1, over black. Roughness runs from 0.1.
Columns zeltner_albedo(const Columns& points);

/// Over (n_dot_v, alpha) and (n_dot_v, roughness), against MaterialX.
fit::Contest fit_charlie_albedo();
fit::Contest fit_zeltner_albedo();

/// Over (n_dot_v, roughness, ior), against the split sum with Schlick's Fresnel.
fit::Contest fit_dielectric_albedo();
/// Over (roughness, ior).
fit::Fit fit_mean_dielectric_albedo();

/// Over (n_dot_v, alpha_x, alpha_y, tangent_share), against the isotropic albedo at the alphas'
/// geometric mean. The tangent's share is the squared cosine of the view's azimuth.
fit::Contest fit_anisotropic_albedo();

/// The dielectric's two fits, and diffuse_under_specular, which calls them.
Products dielectric_products();

Products products();

}  // namespace shadefit::lobes
