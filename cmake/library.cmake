# The C++ library, and its installation as the package `shadefit`.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS cpp/src/*.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS cpp/src/*_simd.cpp)
list(REMOVE_ITEM sources ${kernels})

add_library(shadefit STATIC ${sources})
add_library(shadefit::shadefit ALIAS shadefit)
target_compile_features(shadefit PUBLIC cxx_std_23)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS cpp/include/*.h)
target_sources(shadefit PUBLIC FILE_SET HEADERS BASE_DIRS cpp/include FILES ${headers})
target_include_directories(shadefit PRIVATE cpp/src)
target_link_libraries(shadefit PRIVATE Ceres::ceres Threads::Threads
  "$<BUILD_INTERFACE:Eigen3::Eigen;Boost::boost;SPIRV-Headers::SPIRV-Headers>")
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  target_compile_options(shadefit PUBLIC
    "$<BUILD_INTERFACE:SHELL:-include ${PROJECT_SOURCE_DIR}/cpp/src/shared_format.h>")
endif()

# Most of a file's build time goes into third-party headers, so each folder compiles as one unit.
# The unnamed namespaces of a folder therefore must not repeat a name.
set_target_properties(shadefit PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources kernels)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

if(TARGET xbyak::xbyak)
  target_link_libraries(shadefit PRIVATE $<BUILD_INTERFACE:xbyak::xbyak>)
  target_compile_definitions(shadefit PRIVATE SHADEFIT_XBYAK)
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
  set_target_properties(kernels_${isa} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  if(NOT isa STREQUAL "baseline")
    # So that clang-tidy reads each kernel once.
    set_target_properties(kernels_${isa} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/shadefit)
write_basic_package_version_file(shadefitConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(TARGETS shadefit EXPORT shadefitTargets FILE_SET HEADERS)
install(EXPORT shadefitTargets NAMESPACE shadefit:: DESTINATION ${package_folder})
install(FILES cmake/shadefitConfig.cmake cmake/shadefitBake.cmake
              ${PROJECT_BINARY_DIR}/shadefitConfigVersion.cmake
        DESTINATION ${package_folder})
