#pragma once

#include <cstddef>

#include "shadefit/simd/isa.h"

namespace shadefit::lobes {

/// The corrections to an outline's frame (x, y, z). The cosine's space is
///   X = 2^scale (x + shift z),  Y = 2^(scale + aspect) (y + side_shift z) + shear X,
///   Z = z + skew X + side_skew Y.
/// Its determinant is positive whatever they are. An isotropic lobe needs the first four.
enum Correction : std::size_t {
  kScale,
  kAspect,
  kShift,
  kSkew,
  kShear,
  kSideShift,
  kSideSkew,
  kCorrections
};

inline constexpr std::size_t kLightsPerView = 256;

/// Directions of light that stand for the lobe at one view, in the outline's frame.
struct alignas(64) Lights {
  float x[kLightsPerView], y[kLightsPerView], z[kLightsPerView];
  /// The frame's determinant, over pi times the lobe's normalised density.
  float ratio[kLightsPerView];
  /// They sum to 1.
  float mass[kLightsPerView];
};

/// Total variation is the mean of max(1 - D / p, 0) over the lobe p. This is its value with that
/// corner rounded, its gradient, and the Hessian of reweighted least squares.
struct Variation {
  float value;
  float gradient[kCorrections];
  float hessian[kCorrections][kCorrections];
};

/// `corrections` starts with 2^scale and 2^(scale + aspect). The result has the same bits on every
/// instruction set.
template <simd::Isa, std::size_t Count>
void find_variation(const Lights& lights, const float* corrections, Variation& result);

}  // namespace shadefit::lobes
