#include "simd/batch.h"
// The formulas find xsimd's functions only if it comes first.
#include "optics/closed_forms.h"

namespace shadefit::optics {

template <simd::Isa>
SHADEFIT_KERNEL void to_mean_fresnel(double* values, std::size_t count) {
  using D = simd::Batch<double>;
  for (std::size_t i = 0; i < count; i += D::size) {
    const D n = D::load_unaligned(values + i);
    const D outside = mean_fresnel_from_outside(max(n, 1.0 / n));
    select(n < D(1.0), mean_fresnel_from_inside(n, outside), outside).store_unaligned(values + i);
  }
}

template <simd::Isa>
SHADEFIT_KERNEL void to_beckmann_masking(double* values, std::size_t count) {
  using D = simd::Batch<double>;
  for (std::size_t i = 0; i < count; i += D::size) {
    // It is 1 to the last bit long before this.
    beckmann_masking(clamp(D::load_unaligned(values + i), 0.0, 10.0)).store_unaligned(values + i);
  }
}

template void to_mean_fresnel<simd::kIsa>(double*, std::size_t);
template void to_beckmann_masking<simd::kIsa>(double*, std::size_t);

}  // namespace shadefit::optics
