// For *_simd.cpp files only: the batch type of the instruction set being compiled.
//
// An inline function that is not inlined becomes a weak symbol, and the linker may then hand its
// AVX copy to baseline code. So mark each entry point SHADEFIT_KERNEL, keep helpers in an unnamed
// namespace, and leave allocation and exceptions to the caller. A test checks the symbols.
#pragma once

#include <xsimd/xsimd.hpp>

#include "shadefit/simd/isa.h"

#if defined(__GNUC__)
#define SHADEFIT_KERNEL [[gnu::flatten]]
#else
#define SHADEFIT_KERNEL [[msvc::flatten]]
#endif

// xsimd 8 has no fused multiply-add for AVX-512, so neither have its transcendentals.
#if XSIMD_VERSION_MAJOR < 9 && XSIMD_WITH_AVX512F
namespace xsimd {
#define SHADEFIT_FUSED(name, intrinsic, Real)                                                 \
  inline batch<Real> name(const batch<Real>& a, const batch<Real>& b, const batch<Real>& c) { \
    return intrinsic(a, b, c);                                                                \
  }
SHADEFIT_FUSED(fma, _mm512_fmadd_ps, float)
SHADEFIT_FUSED(fma, _mm512_fmadd_pd, double)
SHADEFIT_FUSED(fnma, _mm512_fnmadd_ps, float)
SHADEFIT_FUSED(fnma, _mm512_fnmadd_pd, double)
#undef SHADEFIT_FUSED
}  // namespace xsimd
#endif

namespace shadefit::simd {

constexpr Isa kIsa = Isa::SHADEFIT_ISA;

template <class Real>
using Batch = xsimd::batch<Real, xsimd::default_arch>;

template <class Real>
Real lane_sum(const Batch<Real>& values) {
#if XSIMD_VERSION_MAJOR < 9
  return xsimd::hadd(values);
#else
  return xsimd::reduce_add(values);
#endif
}

}  // namespace shadefit::simd
