#pragma once

#include <cstddef>

#include "shadefit/simd/isa.h"

namespace shadefit::optics {

/// A product rule over the slopes of the half vector, in polar form.
struct SlopeRule {
  const double* azimuth_cosines;
  const double* azimuth_weights;
  std::size_t azimuths;
  /// On [0, 1].
  const double* radial_nodes;
  const double* radial_weights;
  std::size_t radii;
};

/// The same bits on every instruction set.
template <simd::Isa>
void integrate_dfg(const SlopeRule& rule, const double* n_dot_v, const double* roughness,
                   std::size_t count, double* scale, double* bias);

}  // namespace shadefit::optics
