# The C++ library, and its installation as the package `shadefit`.

if(MSVC)
  add_compile_options(/W3 /utf-8 /Zc:preprocessor /bigobj)
  set(avx2_flags /arch:AVX2)
  set(avx512_flags /arch:AVX512)
else()
  # Without contraction, baked results are the same on every instruction set.
  add_compile_options(-Wall -Wextra -ffp-contract=off -fno-math-errno -fno-trapping-math
                      $<$<BOOL:${SHADEFIT_TESTS}>:-Werror>)
  set(avx2_flags -mavx2 -mfma)
  set(avx512_flags -mavx512f -mavx512vl -mavx512bw -mavx512dq -mavx512cd -mfma)
endif()
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 warns wrongly inside its own std::string (bug 105329) and AVX-512 headers (bug 105593).
  add_compile_options(-Wno-restrict)
  list(APPEND avx512_flags -mprefer-vector-width=512 -Wno-uninitialized -Wno-maybe-uninitialized)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/src/*.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS cpp/src/*_simd.cpp)
list(REMOVE_ITEM sources ${kernels})

add_library(shadefit STATIC ${sources})
add_library(shadefit::shadefit ALIAS shadefit)
target_compile_features(shadefit PUBLIC cxx_std_20)
target_include_directories(shadefit
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include> $<INSTALL_INTERFACE:include>
  PRIVATE cpp/src)
# Ceres stays a shared library: Debian's build links GPL code, which a wheel must not bundle.
target_link_libraries(shadefit PRIVATE Ceres::ceres Threads::Threads
  "$<BUILD_INTERFACE:Eigen3::Eigen;Boost::boost;FastFloat::fast_float;fmt::fmt>" $<INSTALL_INTERFACE:fmt::fmt>)

if(TARGET xbyak::xbyak)
  target_link_libraries(shadefit PRIVATE $<BUILD_INTERFACE:xbyak::xbyak>)
  set_source_files_properties(cpp/src/expr/native_x86.cpp PROPERTIES COMPILE_DEFINITIONS SHADEFIT_XBYAK)
endif()

set(instruction_sets baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2 avx512)
endif()
foreach(isa IN LISTS instruction_sets)
  add_library(kernels_${isa} OBJECT ${kernels})
  target_include_directories(kernels_${isa} PRIVATE cpp/include cpp/src)
  target_link_libraries(kernels_${isa} PRIVATE xsimd)
  target_compile_definitions(kernels_${isa} PRIVATE SHADEFIT_ISA=${isa})
  # Optimised even in debug builds: see cpp/src/simd/batch.h.
  target_compile_options(kernels_${isa} PRIVATE ${${isa}_flags} ${SHADEFIT_KERNEL_FLAGS}
                         $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O3>)
  target_sources(shadefit PRIVATE $<TARGET_OBJECTS:kernels_${isa}>)
  if(NOT isa STREQUAL "baseline")
    # So that clang-tidy reads each kernel once.
    set_target_properties(kernels_${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shadefit)
write_basic_package_version_file(shadefitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS shadefit EXPORT shadefitTargets)
install(DIRECTORY cpp/include/ TYPE INCLUDE)
install(EXPORT shadefitTargets NAMESPACE shadefit:: DESTINATION ${package_folder})
install(FILES cmake/shadefitConfig.cmake ${PROJECT_BINARY_DIR}/shadefitConfigVersion.cmake
        DESTINATION ${package_folder})
