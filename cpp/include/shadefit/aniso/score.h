// Ground truth for filtering: the mixture of a footprint's lobes, and the distance from it.
#pragma once

#include <span>

#include "shadefit/aniso/lobe.h"
#include "shadefit/fit/fit.h"

namespace shadefit::aniso {

using Footprint = std::span<const Lobe<double>>;

/// The mean over the lobes of D(m) max(0, m.n), at a unit vector in tangent space.
double mixture_density(Footprint lobes, const Vec3<double>& m);

/// Half the integral of the absolute difference of the two densities: 0 if they are the same, and 1
/// if they do not overlap. By quasi-Monte Carlo, with `samples` directions drawn from each.
double total_variation(Footprint footprint, const Lobe<double>& filtered, int samples);

/// The mean total variation of each filtered lobe from its own footprint, on all threads.
double mean_total_variation(std::span<const std::vector<Lobe<double>>> footprints,
                            std::span<const Lobe<double>> filtered, int samples);

/// The constants of our filter, fitted to lower the total variation on generated footprints.
fit::Fit fit_filter();

}  // namespace shadefit::aniso
