// For *_simd.cpp files: vectors of batches, in planes that start `pitch` values apart.
#pragma once

#include <cstddef>
#include <cstdint>

#include "shadefit/math/vec.h"
#include "simd/batch.h"

namespace shadefit::texture {

template <class Real>
Vec3<simd::Batch<Real>> load_vector(const Real* at, std::size_t pitch) {
  using B = simd::Batch<Real>;
  return {B::load_unaligned(at), B::load_unaligned(at + pitch), B::load_unaligned(at + 2 * pitch)};
}

template <class B, class Real>
void store_vector(const Vec3<B>& v, Real* at, std::size_t pitch) {
  v.x.store_unaligned(at);
  v.y.store_unaligned(at + pitch);
  v.z.store_unaligned(at + 2 * pitch);
}

template <class B>
B lane_numbers() {
  typename B::value_type numbers[B::size];
  for (std::size_t i = 0; i < B::size; ++i) {
    numbers[i] = static_cast<typename B::value_type>(i);
  }
  return B::load_unaligned(numbers);
}

/// Counts the lanes in which a condition holds.
template <class B>
class Tally {
 public:
  void add(const typename B::batch_bool_type& condition) {
    counts_ = counts_ + select(condition, B(1.0), B(0.0));
  }
  [[nodiscard]] std::int64_t total() const {
    return static_cast<std::int64_t>(simd::lane_sum(counts_));
  }

 private:
  B counts_ = B(0.0);
};

}  // namespace shadefit::texture
