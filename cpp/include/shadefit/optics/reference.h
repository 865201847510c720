// Ground truth that has no shader form, and its tables.
#pragma once

#include "shadefit/lut/lut.h"

namespace shadefit::optics {

/// The cosine-weighted mean of a dielectric's reflectance. Below 1, n is seen from inside.
double mean_fresnel(double n);

/// Reflectance over cos_theta. `spectrum` has columns of n and kappa, then of each channel's
/// weights.
Target spectral_fresnel(const Columns& spectrum);

/// Smith masking of the Beckmann distribution, at a = 1 / (alpha tan theta).
double beckmann_g1(double a);

/// Those two over a column, as SIMD. Their last bits depend on the processor.
Columns mean_fresnel_of(const Columns& points);
Columns beckmann_g1_of(const Columns& points);

/// The split sum's A and B over (n_dot_v, roughness), to 1e-5: the albedo of height-correlated GGX
/// is F0 A + B.
Columns dfg(const Columns& points);

/// The cosine-weighted mean of A + B, over roughness.
Columns mean_ggx_albedo(const Columns& points);

/// The albedo of Burley's diffuse over (n_dot_v, roughness).
Columns burley_albedo(const Columns& points);

/// A film's colour over (cos_theta, thickness_nm, n_film, n_base, kappa_base). `observer` is a
/// column of wavelengths, then one of weights for each channel.
Target thin_film_colour(const Columns& observer);

/// Over (roughness, n_dot_v), with texels right to 1e-4. The conventional layout has even texels at
/// the middles of cells; the other gathers them at grazing angles and reaches the ends.
lut::Lut dfg_lut(std::size_t size, bool conventional = false);

lut::Lut mean_ggx_albedo_lut(std::size_t size);

/// Over (cos_theta, thickness_nm). `indices` is n_film, n_base and kappa_base.
lut::Lut thin_film_lut(const Columns& observer, const std::array<double, 3>& indices,
                       double max_thickness_nm, std::size_t rows, std::size_t columns);

/// Every formula that needs no fitted constant.
std::vector<expr::Formula> shader_formulas();

}  // namespace shadefit::optics
