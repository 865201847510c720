#pragma once

#include <array>

#include "shadefit/math/scalar.h"

namespace shadefit {

/// E1(x) for x > 0, to 1e-13 absolute. Unlike Boost's it has no branches, so it runs as SIMD.
/// Below 3 it sums the power series; above, a fixed depth of the continued fraction.
template <class T>
T exponential_integral(const T& x) {
  constexpr double kSwitch = 3.0;
  constexpr int kDepth = 24;
  static constexpr auto kSeries = [] {
    std::array<double, 25> terms{-std::numbers::egamma};
    double signed_factorial = -1.0;
    for (std::size_t k = 1; k < terms.size(); ++k) {
      signed_factorial *= -static_cast<double>(k);
      terms[k] = 1.0 / (static_cast<double>(k) * signed_factorial);
    }
    return terms;
  }();
  const T near = min(x, kSwitch);
  const T series = polynomial(near, kSeries) - log(near);

  // Each level is divided by `far`, which keeps the recurrence inside the float32 range.
  const T far = clamp(x, kSwitch, 700.0);
  const T inverse = T(1.0) / far;
  T numerator(1.0);
  T denominator(0.0);
  for (int k = kDepth; k >= 0; --k) {
    const T next = numerator + inverse * (T(2.0 * k + 1.0) * numerator -
                                          T(square(k + 1.0)) * inverse * denominator);
    denominator = numerator;
    numerator = next;
  }
  return select(x < T(kSwitch), series, exp(-far) * inverse * denominator / numerator);
}

}  // namespace shadefit
