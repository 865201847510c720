// Run-time choice of instruction set.
//
// A kernel is declared `template <simd::Isa> void kernel(...)` and defined in a file named
// *_simd.cpp, which the build compiles once per instruction set (see simd/batch.h). Call it as
// `SHADEFIT_DISPATCH(kernel)(...)`.
#pragma once

#include <string_view>

namespace shadefit::simd {

/// `baseline` is SSE2 on x86-64 and NEON on 64-bit Arm.
enum class Isa { baseline, avx2, avx512 };

/// The best that the processor and the system support, or SHADEFIT_ISA if that is lower.
Isa active_isa();

std::string_view name_of(Isa isa);

template <class Kernel>
Kernel choose(Kernel baseline, Kernel avx2, Kernel avx512) {
  const Isa isa = active_isa();
  if (isa == Isa::baseline) {
    return baseline;
  }
  return isa == Isa::avx2 ? avx2 : avx512;
}

}  // namespace shadefit::simd

// Further arguments are the kernel's other template arguments.
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot be parenthesised.
#define SHADEFIT_KERNEL_FOR(isa, kernel, ...) \
  &kernel<::shadefit::simd::Isa::isa __VA_OPT__(, ) __VA_ARGS__>
// NOLINTEND(bugprone-macro-parentheses)
#if defined(__x86_64__) || defined(_M_X64)
#define SHADEFIT_DISPATCH(...)                                         \
  ::shadefit::simd::choose(SHADEFIT_KERNEL_FOR(baseline, __VA_ARGS__), \
                           SHADEFIT_KERNEL_FOR(avx2, __VA_ARGS__),     \
                           SHADEFIT_KERNEL_FOR(avx512, __VA_ARGS__))
#else
#define SHADEFIT_DISPATCH(...) (SHADEFIT_KERNEL_FOR(baseline, __VA_ARGS__))
#endif
