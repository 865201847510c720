// Each kernel works on one row, held as planes of `pitch` values. The arithmetic is in double: in
// float32, the covariance along the normal would drown that of a smooth lobe.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shadefit/simd/isa.h"

namespace shadefit::aniso {

/// A top texel: its lobe, its NDF's covariance across and along the normal, and its weight.
enum FlakePlane { kCovarianceAcross = 6, kCovarianceAlong = 9, kFlakeWeight, kFlakePlanes };
inline constexpr std::size_t kCovariancePlanes = 6;
/// Three unit vectors.
inline constexpr std::size_t kAxisPlanes = 9;

template <simd::Isa, class Real>
void make_flakes(const Real* lobes, const Real* coverage, std::size_t width, std::size_t pitch,
                 Real* flakes);

template <simd::Isa, class Real>
void add_covariances(const Real* flakes, double share, std::size_t width, std::size_t pitch,
                     double* sums);

template <simd::Isa>
void find_axes(const double* covariances, std::size_t width, std::size_t pitch, double* axes);

/// Adds each texel's weighted projected area along its three axes.
template <simd::Isa, class Real>
void add_areas(const Real* flakes, const double* axes, double share, std::size_t width,
               std::size_t pitch, double* areas);

/// Returns how many were clamped.
template <simd::Isa, class Real>
std::int64_t lobes_from_areas(const double* axes, const double* areas, std::size_t width,
                              std::size_t pitch, Real* lobes);

}  // namespace shadefit::aniso
