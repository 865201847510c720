# Checks the compiler, and sets the flags that all targets share.

include(CheckSourceCompiles)
check_source_compiles(CXX [[
  #include <mdspan>
  #include <version>
  static_assert(__cpp_lib_format && __cpp_lib_ranges_to_container &&
                __cpp_lib_ranges_zip && __cpp_lib_ranges_enumerate && __cpp_lib_to_chars);
  int main() {}
]] SHADEFIT_HAS_CXX23)
if(NOT SHADEFIT_HAS_CXX23)
  unset(SHADEFIT_HAS_CXX23 CACHE)
  message(FATAL_ERROR "shadefit needs GCC 16, or another compiler whose C++23 library has mdspan, "
    "format and ranges. This is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Install one "
    "of these, set CXX to it, and delete the build folder:\n"
    "  apt install g++-16\n  conda install -c conda-forge gxx=16\n  brew install gcc@16")
endif()

if(MSVC)
  add_compile_options(/W3 /utf-8 /Zc:preprocessor /bigobj)
  set(avx2_flags /arch:AVX2)
  set(avx512_flags /arch:AVX512)
else()
  # Without contraction, baked results are the same on every instruction set.
  add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math)
  # In a unity build, GCC takes each source file for a header.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  set(avx2_flags -mavx2 -mfma)
  set(avx512_flags -mavx512f -mavx512vl -mavx512bw -mavx512dq -mavx512cd -mfma
                   -mprefer-vector-width=512)
endif()
