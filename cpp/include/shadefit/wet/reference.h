// Ground truth of wet albedo.
#pragma once

#include "shadefit/eval/formula.h"

namespace shadefit::wet {

inline constexpr Range kLiquidIndices = closed(1, 2);
inline constexpr Range kSolidIndices = closed(1, 4);

/// `trapped` and `contact` of film.h, over (n_liquid, n_solid).
Columns film_constants(const Columns& points);

/// Over (n_liquid, tau): the shares of diffuse light from the solid that return to it, and that
/// leave the film.
Columns film_shares(const Columns& points);

/// G: the albedo of a half-space whose grains scatter k times as much once wet (Twomey, Bohren and
/// Mergenthaler 1986). 1 / k gives its inverse. It is right to 1e-7.
Expr porous_albedo(const Expr& dry, const Expr& k);

/// chandrasekhar_h, porous_albedo and the directional albedo of a film, which are not meant for
/// shaders.
std::vector<expr::Formula> reference_formulas();

/// Every formula that needs no fitted constant.
std::vector<expr::Formula> shader_formulas();

/// The domains of all the wet formulas' arguments.
expr::Domains domains();

/// The distance in texels from each texel to the nearest that is not wet; infinite if all are.
void distance_to_dry(std::span<const bool> is_wet, std::size_t width, std::span<double> out);

}  // namespace shadefit::wet
