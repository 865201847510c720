#include <numbers>

#include "ltc/variation_kernel.h"
#include "simd/batch.h"

namespace shadefit::lobes {

template <simd::Isa, std::size_t Count>
SHADEFIT_KERNEL void find_variation(const Lights& lights, const float* corrections,
                                    Variation& result) {
  using B = simd::Batch<float>;
  constexpr std::size_t kLanes = 16;
  constexpr std::size_t kSums = 1 + Count + Count * (Count + 1) / 2;
  constexpr float kRounding = 0.02F;
  constexpr float kLn2 = std::numbers::ln2_v<float>;
  const auto given = [&](Correction k) { return B(k < Count ? corrections[k] : 0.0F); };
  const B zero(0.0F);
  const B a = given(kScale);
  const B c = given(kAspect);

  float lanes[kSums][kLanes];
  for (std::size_t lane = 0; lane < kLanes; lane += B::size) {
    B sums[kSums];
    for (B& sum : sums) {
      sum = zero;
    }
    for (std::size_t i = lane; i < kLightsPerView; i += kLanes) {
      const B up = B::load_aligned(lights.z + i);
      const B mass = B::load_aligned(lights.mass + i);
      const B x = a * (B::load_aligned(lights.x + i) + given(kShift) * up);
      const B unsheared = c * (B::load_aligned(lights.y + i) + given(kSideShift) * up);
      const B y = unsheared + given(kShear) * x;
      const B z = up + given(kSkew) * x + given(kSideSkew) * y;
      const B inverse = 1.0F / (x * x + y * y + z * z);
      const B unclamped = B::load_aligned(lights.ratio + i) * (a * c) * inverse * inverse;
      // Past a ratio of 2 the loss is flat, and the light says nothing about the fit.
      const B per_z = xsimd::select(z > zero, xsimd::min(unclamped, 2.0F / z), zero);
      const B ratio = per_z * z;
      const B lack = 1.0F - ratio;
      const B size = xsimd::sqrt(lack * lack + kRounding * kRounding);
      const B weight = xsimd::select(ratio < B(1.99F), 0.5F * mass / size, zero);

      const B fall = -4.0F * ratio * inverse;
      const B by_z = per_z + fall * z;
      const B by_y = fall * y + given(kSideSkew) * by_z;
      const B by_x = fall * x + given(kSkew) * by_z + given(kShear) * by_y;
      const B by_aspect = kLn2 * (ratio + by_y * unsheared);
      const B slopes[kCorrections] = {kLn2 * (ratio + by_x * x) + by_aspect,
                                      by_aspect,
                                      by_x * a * up,
                                      by_z * x,
                                      by_y * x,
                                      by_y * c * up,
                                      by_z * y};

      B* sum = sums;
      *sum++ += 0.5F * mass * (size + lack);
      for (std::size_t j = 0; j < Count; ++j) {
        const B weighted = weight * slopes[j];
        *sum++ -= weighted * (lack + size);
        for (std::size_t k = 0; k <= j; ++k) {
          *sum++ += weighted * slopes[k];
        }
      }
    }
    for (std::size_t k = 0; k < kSums; ++k) {
      sums[k].store_unaligned(lanes[k] + lane);
    }
  }

  auto total = [&, row = std::size_t{0}]() mutable {
    float* values = lanes[row++];
    for (std::size_t half = kLanes / 2; half > 0; half /= 2) {
      for (std::size_t i = 0; i < half; ++i) {
        values[i] += values[half + i];
      }
    }
    return values[0];
  };
  result.value = total();
  for (std::size_t j = 0; j < Count; ++j) {
    result.gradient[j] = total();
    for (std::size_t k = 0; k <= j; ++k) {
      result.hessian[j][k] = result.hessian[k][j] = total();
    }
  }
}

template void find_variation<simd::kIsa, kShear>(const Lights&, const float*, Variation&);
template void find_variation<simd::kIsa, kCorrections>(const Lights&, const float*, Variation&);

}  // namespace shadefit::lobes
