#include "probe/gather_kernel.h"
#include "simd/batch.h"

namespace shadefit::lights {
namespace {

using B = simd::Batch<float>;

/// The kernel at each squared chord.
B look_up(const Line* kernel, const B& chord2) {
  // Compilers do not emit gathers by themselves, and Debian's xsimd has none.
#if XSIMD_WITH_AVX512F
  const __m512i knots = _mm512_maskz_srli_epi32(0xFFFF, _mm512_castps_si512(chord2), kKnotShift);
  const __m512i at = _mm512_sub_epi32(knots, _mm512_set1_epi32(kKnotBias));
  const auto gathered = [&](const float* first) {
    return B(_mm512_mask_i32gather_ps(chord2, 0xFFFF, at, first, sizeof(Line)));
  };
  return gathered(&kernel->intercept) + gathered(&kernel->slope) * chord2;
#else
  alignas(64) float lanes[B::size];
  chord2.store_aligned(lanes);
  for (float& lane : lanes) {
    const Line& line = kernel[(std::bit_cast<std::uint32_t>(lane) >> kKnotShift) - kKnotBias];
    lane = line.intercept + line.slope * lane;
  }
  return B::load_aligned(lanes);
#endif
}

}  // namespace

template <simd::Isa>
SHADEFIT_KERNEL void gather_sources(const Line* kernel, const Source* sources, std::size_t count,
                                    Tile& tile) {
  for (std::size_t at = 0; at < kTileTexels; at += B::size) {
    B sums[3] = {B(0.0F), B(0.0F), B(0.0F)};
    for (const Source* source = sources; source != sources + count; ++source) {
      B chord2(kFirstKnot);
      for (int k = 0; k < 3; ++k) {
        const B gap = B::load_aligned(tile.directions[k] + at) - source->direction[k];
        chord2 += gap * gap;
      }
      const B weight = look_up(kernel, chord2);
      for (int k = 0; k < 3; ++k) {
        sums[k] += weight * source->flux[k];
      }
    }
    for (int k = 0; k < 3; ++k) {
      xsimd::max(sums[k], B(0.0F)).store_aligned(tile.colours[k] + at);
    }
  }
}

template void gather_sources<simd::kIsa>(const Line*, const Source*, std::size_t, Tile&);

}  // namespace shadefit::lights
