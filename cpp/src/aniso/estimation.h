// SGGX parameter estimation (Heitz et al. 2015): the axes of the NDF's covariance, and the
// mixture's projected area along each. That area depends on the axes, so every level reads the top
// again.
#pragma once

#include "shadefit/aniso/filter.h"

namespace shadefit::aniso {

/// Fills every view but the top one.
template <class Real>
void estimate_mips(const Material& material, Kernel kernel, std::span<const LevelView<Real>> views,
                   std::span<Repairs> repairs);

}  // namespace shadefit::aniso
