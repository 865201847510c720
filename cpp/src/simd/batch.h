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

namespace shadefit::simd {

constexpr Isa kIsa = Isa::SHADEFIT_ISA;

template <class Real>
using Batch = xsimd::batch<Real, xsimd::default_arch>;

}  // namespace shadefit::simd
