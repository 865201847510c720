// Ground truth in closed form, for one value and for batches. The last bits of a batch depend on
// the processor, so fits use the former.
#pragma once

#include <cstddef>

#include "shadefit/math/scalar.h"
#include "shadefit/simd/isa.h"

namespace shadefit::optics {

/// Within this factor of 1, the terms of mean_fresnel_from_outside cancel.
inline constexpr double kFaintestIndex = 1.01;

template <class T>
T mean_fresnel_from_outside(const T& n) {
  const T n2 = n * n;
  return (3.0 * n2 + 2.0 * n + 1.0) / (3.0 * square(n + 1.0)) -
         2.0 * n2 * n * (n2 + 2.0 * n - 1.0) / (square(n2 + 1.0) * (n2 - 1.0)) +
         n2 * (n2 + 1.0) / square(n2 - 1.0) * log(n) -
         n2 * square(n2 - 1.0) / (square(n2 + 1.0) * (n2 + 1.0)) * log(n * (n + 1.0) / (n - 1.0));
}

/// For n below 1, from the mean at 1 / n.
template <class T>
T mean_fresnel_from_inside(const T& n, const T& from_outside) {
  return 1.0 - (1.0 - from_outside) * n * n;
}

/// It works in place, on a whole number of batches.
template <simd::Isa>
void to_mean_fresnel(double* values, std::size_t count);

/// Adds weight[channel][i] * fresnel(cosine, n[i], kappa[i]) over the spectrum to sums[channel].
struct FresnelSum {
  const double* n;
  const double* kappa;
  std::size_t wavelengths;
  std::size_t channels;
  const double* weights[4];
  const double* cosines;
  double* sums[4];
};

/// `begin` and `end` are whole numbers of batches. The result is the same on every processor.
template <simd::Isa>
void sum_fresnel(const FresnelSum& job, std::size_t begin, std::size_t end);

}  // namespace shadefit::optics
