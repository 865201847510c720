#include "simd/batch.h"
// The formulas find xsimd's functions only if it comes first.
#include "optics/closed_forms.h"
#include "shadefit/optics/fresnel.h"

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
SHADEFIT_KERNEL void sum_fresnel(const FresnelSum& job, std::size_t begin, std::size_t end) {
  using D = simd::Batch<double>;
  for (std::size_t at = begin; at < end; at += D::size) {
    const D cosine = D::load_unaligned(job.cosines + at);
    D sums[4] = {D(0.0), D(0.0), D(0.0), D(0.0)};
    for (std::size_t i = 0; i < job.wavelengths; ++i) {
      const D reflectance = fresnel(cosine, D(job.n[i]), D(job.kappa[i]));
      for (std::size_t channel = 0; channel < job.channels; ++channel) {
        sums[channel] += reflectance * job.weights[channel][i];
      }
    }
    for (std::size_t channel = 0; channel < job.channels; ++channel) {
      sums[channel].store_unaligned(job.sums[channel] + at);
    }
  }
}

template void to_mean_fresnel<simd::kIsa>(double*, std::size_t);
template void sum_fresnel<simd::kIsa>(const FresnelSum&, std::size_t, std::size_t);

}  // namespace shadefit::optics
