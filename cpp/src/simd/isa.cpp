#include "shadefit/simd/isa.h"

#include <algorithm>
#include <cstdlib>
#include <format>
#include <stdexcept>

#if defined(_M_X64)
#include <windows.h>
#endif

namespace shadefit::simd {
namespace {

// Both routes ask the operating system too, which xsimd 8's own detection does not.
Isa best_supported() {
#if defined(_M_X64)
  if (IsProcessorFeaturePresent(PF_AVX512F_INSTRUCTIONS_AVAILABLE)) {
    return Isa::avx512;
  }
  if (IsProcessorFeaturePresent(PF_AVX2_INSTRUCTIONS_AVAILABLE)) {
    return Isa::avx2;
  }
#elif defined(__x86_64__)
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq")) {
    return Isa::avx512;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return Isa::avx2;
  }
#endif
  return Isa::baseline;
}

Isa highest_allowed() {
  const char* wanted = std::getenv("SHADEFIT_ISA");
  for (const Isa isa : {Isa::avx512, Isa::avx2, Isa::baseline}) {
    if (wanted == nullptr || name_of(isa) == wanted) {
      return isa;
    }
  }
  throw std::invalid_argument(
      std::format("SHADEFIT_ISA is '{}', but must be baseline, avx2 or avx512", wanted));
}

}  // namespace

Isa active_isa() {
  static const Isa isa = std::min(best_supported(), highest_allowed());
  return isa;
}

std::string_view name_of(Isa isa) {
  constexpr std::string_view kNames[] = {"baseline", "avx2", "avx512"};
  return kNames[static_cast<int>(isa)];
}

}  // namespace shadefit::simd
