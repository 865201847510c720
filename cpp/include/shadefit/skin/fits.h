// Skin without a LUT, and any profile as Gaussians.
#pragma once

#include "shadefit/fit/fit.h"
#include "shadefit/skin/profile.h"

namespace shadefit::skin {

/// Each constant of fits of one form, as a vector with a lane for each fit.
Exprs constants_by_channel(const std::vector<fit::Fit>& channels);

/// D over (n_dot_l, curvature), one fit for each channel.
std::vector<fit::Fit> fit_diffuse(const Profile& profile, double max_curvature);

/// Those fits as one shader function, with a vector result.
expr::Formula combine_diffuse_fits(const std::string& name, const std::vector<fit::Fit>& channels);

/// The published rival for one channel: a spherical Gaussian, its sharpness fitted to the
/// curvature.
fit::Fit fit_spherical_gaussian(const Profile& profile, std::size_t channel, double max_curvature);

/// A function of the thickness in mm: the share of the light on the far side that comes through.
/// Its truth is the part of the profile beyond that distance (Jimenez et al. 2010).
expr::Formula fit_transmittance(const Profile& profile, const std::string& name);

/// Minimises the largest error in the share of light that leaves within any radius.
Gaussians fit_gaussians(const Profile& profile, std::size_t count);

}  // namespace shadefit::skin
