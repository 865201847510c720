#pragma once

#include <cstddef>

#include "shadefit/math/vec.h"
#include "shadefit/simd/isa.h"

namespace shadefit::effects {

/// Rays that enter a spherical cap around one circle of latitude. The sphere's centre is the
/// origin.
struct RayRing {
  double radius;
  /// The heights of the cap's base and of the receiver.
  double base;
  double receiver;
  double ior;
  bool can_leave;
  Vec3<double> l;
  /// Of the polar angle.
  double sine;
  double cosine;
  /// Of the cap, for each ray.
  double area;
};

/// Arrays of `pitch` values, which is a whole number of batches: from the azimuths' cosines and
/// sines, to each ray's x, y and flux. A ray that does not land has no flux.
template <simd::Isa>
void trace_ring(const RayRing& ring, const double* azimuths, std::size_t pitch, double* landings);

/// sums[x] = the sum over i of weights[i] * rows[i][x]. `width` is a whole number of batches.
template <simd::Isa>
void sum_rows(const double* const* rows, const double* weights, std::size_t count,
              std::size_t width, double* sums);

}  // namespace shadefit::effects
