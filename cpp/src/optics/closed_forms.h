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

template <class T>
T beckmann_masking(const T& a) {
  using std::erf;
  return 2.0 * a / (a * (1.0 + erf(a)) + exp(-a * a) / sqrt(kPi));
}

/// These two work in place, on a whole number of batches.
template <simd::Isa>
void to_mean_fresnel(double* values, std::size_t count);

template <simd::Isa>
void to_beckmann_masking(double* values, std::size_t count);

}  // namespace shadefit::optics
