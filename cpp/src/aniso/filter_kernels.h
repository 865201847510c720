// Each kernel works on one row, held as planes of `pitch` values.
#pragma once

#include <cstddef>

#include "shadefit/aniso/filter.h"
#include "shadefit/simd/isa.h"
#include "texture/row_kernels.h"

namespace shadefit::aniso {

enum InputPlane {
  kNormalX,
  kNormalY,
  kNormalZ,
  kRoughness,
  kSecond,
  kDirectionX,
  kDirectionY,
  kAngle,
  kCoverage,
  kInputPlanes
};
/// In the order of the fields of Moments, and of Lobe.
inline constexpr std::size_t kMomentPlanes = 19;
inline constexpr std::size_t kLobePlanes = 6;
inline constexpr int kMaxTaps = 8;

/// Empty texels count only where a footprint has nothing else.
inline constexpr double kEmptyWeight = 1e-12;

template <class T>
T weight_of(const T& coverage) {
  return select(coverage > T(0.0), clamp(coverage, kEmptyWeight, 1.0), T(kEmptyWeight));
}

template <class Real>
void write_lobes(const Real* lobes, std::size_t width, std::size_t pitch, std::size_t row,
                 LevelView<Real> level) {
  const auto interleave = SHADEFIT_DISPATCH(texture::interleave, Real);
  interleave(lobes, pitch, 3, width, level.normal + 3 * row * width);
  interleave(lobes + 3 * pitch, pitch, 3, width, level.matrix + 3 * row * width);
}

/// What the plane kSecond holds.
enum class Second { nothing, roughness, strength };

struct LiftSettings {
  Method method;
  bool has_z;
  bool is_alpha;
  Second second;
  bool angle_varies;
};

/// Repairs the inputs, and writes their lobes and their moments; either may be null. Coverage must
/// be zero in the padding.
template <simd::Isa, class Real>
void lift_row(const LiftSettings& settings, const Real* inputs, std::size_t width,
              std::size_t pitch, Real* lobes, Real* moments, Repairs& repairs);

template <simd::Isa, class Real>
void merge_rows(const Real* const* rows, const Real* weights, int count, std::size_t width,
                std::size_t pitch, Real* merged_row);

template <simd::Isa, class Real>
void finish_row(Method method, const Real* moments, std::size_t width, std::size_t pitch,
                Real* lobes, Repairs& repairs);

}  // namespace shadefit::aniso
