// Our fits of surface optics, each beside the published form that it replaces.
#pragma once

#include "shadefit/fit/contest.h"

namespace shadefit::optics {

/// fresnel_exponential for one channel of a material, against Schlick's form for a dielectric and
/// F82 for a conductor. `spectrum` has columns of n, kappa and weight.
fit::Contest fit_fresnel(const Columns& spectrum);

/// Over n from 1 to 3, against d'Eon 2021.
fit::Contest fit_mean_fresnel();

/// Against Walter et al. 2007.
fit::Contest fit_beckmann_g1();

/// (A, B) over (n_dot_v, roughness), each from 1/128: the small form against Karis 2014, and the
/// large against MaterialX.
fit::Contest fit_dfg_small();
fit::Contest fit_dfg_large();

/// Against Hill's fit in MaterialX.
fit::Contest fit_burley_albedo();

}  // namespace shadefit::optics
