#include "effects/horizon_kernel.h"
#include "simd/batch.h"

namespace shadefit::effects {

template <simd::Isa>
SHADEFIT_KERNEL void raise_horizon(const float* here, const float* there, float inverse_distance,
                                   std::size_t count, float* __restrict slopes) {
  for (std::size_t i = 0; i < count; ++i) {
    const float slope = (there[i] - here[i]) * inverse_distance;
    slopes[i] = slope > slopes[i] ? slope : slopes[i];
  }
}

template void raise_horizon<simd::kIsa>(const float*, const float*, float, std::size_t, float*);

}  // namespace shadefit::effects
