# Finds a package, or stops with the name under which each package manager has it.
macro(shadefit_require package debian conda brew vcpkg)
  find_package(${package} ${ARGN} QUIET)
  if(NOT ${package}_FOUND)
    message(FATAL_ERROR "shadefit needs ${package}. Install it with one of:\n"
      "  apt install ${debian}\n  conda install -c conda-forge ${conda}\n"
      "  brew install ${brew}\n  vcpkg install ${vcpkg}")
  endif()
endmacro()

find_package(Threads REQUIRED)
shadefit_require(Eigen3 libeigen3-dev eigen eigen eigen3 CONFIG)
shadefit_require(Ceres libceres-dev ceres-solver ceres-solver ceres CONFIG)
shadefit_require(xsimd libxsimd-dev xsimd xsimd xsimd CONFIG)
shadefit_require(Boost libboost-dev libboost-devel boost boost-math CONFIG)
shadefit_require(SPIRV-Headers spirv-headers spirv-headers spirv-headers spirv-headers CONFIG)
# The generated code needs the System V calling convention, which MSVC does not offer.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT MSVC)
  shadefit_require(xbyak libxbyak-dev xbyak xbyak xbyak CONFIG)
endif()

if(SHADEFIT_TESTS)
  shadefit_require(GTest libgtest-dev gtest googletest gtest)
endif()

if(SHADEFIT_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)
  execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                  OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
endif()
