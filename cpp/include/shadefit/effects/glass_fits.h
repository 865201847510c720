#pragma once

#include "shadefit/fit/contest.h"
#include "shadefit/lut/lut.h"

namespace shadefit::effects {

inline constexpr Range kIceIndices = closed(1.05, 4);
/// Past these, the widest rays of the cone's domain come near total reflection.
inline constexpr Range kGlassIndices = closed(1, 1.8);

/// The length of subsurface_offset per unit depth, over (sine, cosine) of view angles to 80
/// degrees, against offset limiting.
fit::Contest fit_subsurface_offset(double ior);

/// That fit as a function of (v, depth).
expr::Formula subsurface_offset_of(const fit::Fit& fit);

/// refraction_cone over (alpha to 0.5, share to 0.8).
fit::Fit fit_refraction_cone(double ior);
lut::Lut refraction_cone_lut(double ior, std::size_t size);

}  // namespace shadefit::effects
