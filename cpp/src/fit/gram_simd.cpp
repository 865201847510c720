#include "fit/gram_kernel.h"
#include "simd/batch.h"

namespace shadefit::fit {

template <simd::Isa>
SHADEFIT_KERNEL void accumulate_gram(const GramBlock& block, double* sums) {
  using B = simd::Batch<double>;
  constexpr std::size_t kParts = kGramLanes / B::size;
  for (std::size_t at = 0; at < block.count; at += B::size) {
    const B weight = B::load_unaligned(block.weight + at) * B(block.inverse_scale);
    const B error =
        (B::load_aligned(block.rows[0] + at) - B::load_unaligned(block.target + at)) * weight;
    B emphasis(1.0);
    for (int power = 2; power < block.power; power *= 2) {
      emphasis = emphasis * emphasis * xsimd::abs(error);
      // Denormal numbers are slow, and add nothing.
      emphasis = xsimd::select(emphasis < B(1e-60), B(0.0), emphasis);
    }
    if (block.one_sided) {
      emphasis = xsimd::select(error > B(0.0), B(0.0), emphasis);
    }
    emphasis = emphasis * B::load_unaligned(block.root_mass + at);
    (error * emphasis).store_aligned(block.rows[0] + at);
    for (std::size_t i = 1; i < block.row_count; ++i) {
      (B::load_aligned(block.rows[i] + at) * (weight * emphasis)).store_aligned(block.rows[i] + at);
    }
  }
  for (std::size_t i = 0; i < block.row_count; ++i) {
    for (std::size_t j = 0; j <= i; ++j, sums += kGramLanes) {
      B parts[kParts];
      for (std::size_t part = 0; part < kParts; ++part) {
        parts[part] = B::load_unaligned(sums + part * B::size);
      }
      for (std::size_t at = 0; at < block.count; at += kGramLanes) {
        for (std::size_t part = 0; part < kParts; ++part) {
          const std::size_t k = at + part * B::size;
          parts[part] += B::load_aligned(block.rows[i] + k) * B::load_aligned(block.rows[j] + k);
        }
      }
      for (std::size_t part = 0; part < kParts; ++part) {
        parts[part].store_unaligned(sums + part * B::size);
      }
    }
  }
}

template void accumulate_gram<simd::kIsa>(const GramBlock&, double*);

}  // namespace shadefit::fit
