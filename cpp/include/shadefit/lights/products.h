// The lights header: area lights for each lobe, and the terms of ambient specular light.
#pragma once

#include "shadefit/lobes/ltc.h"
#include "shadefit/products/products.h"

namespace shadefit::lights {

/// The share of GGX's f cos inside a cone about the normal, over (n_dot_v, roughness, visibility).
/// `visibility` is the cone's share of the cosine-weighted hemisphere.
Columns specular_occlusion(const Columns& points);

/// Against Lagarde and de Rousiers 2014.
fit::Contest fit_specular_occlusion();

/// Over (n_dot_v, alpha_x, alpha_y, tangent_share): the direction and the roughness at which a GGX
/// probe has the same first moment as anisotropic GGX. The view lies towards -x and -y.
Columns matching_fetch(const Columns& points);

/// Against the bent normal of McAuley 2015.
fit::Contest fit_anisotropic_fetch();

/// That fit as a function of the view vector.
Products fetch_products();

/// The fits above, and the lights' functions with each of these lobes.
Products products(std::span<const lobes::Ltc> fitted);

}  // namespace shadefit::lights
