#!/usr/bin/env bash
# Builds self-contained wheels into dist/, on Debian or Ubuntu with micromamba.
#   wheels.sh linux|windows [PYTHON VERSION ...]
# The compilers come from conda-forge. The Linux one targets glibc 2.28, and the Windows one is
# MinGW. Ceres is built from Debian's source without SuiteSparse, so the wheels hold no GPL code.
set -euo pipefail
cd "$(dirname "$0")/.."
system=$1
shift
(($#)) || set -- 3.11 3.12
work=$PWD/build/wheels
tools=$work/$system/tools
export CCACHE_BASEDIR=$PWD CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=ccache

environment() {
  [[ -d $1/conda-meta ]] ||
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

fetch_ceres() {
  [[ -d $work/ceres ]] && return
  scripts/setup.sh packages dpkg-dev
  local lists=$work/apt
  mkdir -p "$lists/partial"
  # The system's own package sources, asked for source packages.
  apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Identifier: Packages' |
    grep -E ' (main|universe)$' | sort -u >"$work/sources.list"
  local apt=(apt-get -qq -oDir::Etc::SourceList="$work/sources.list" -oDir::Etc::SourceParts=-
    -oDir::State::Lists="$lists" -oDir::Cache="$lists" -oAPT::Sandbox::User="$(id -un)")
  # A third party's repository may have no sources.
  "${apt[@]}" update || true
  (cd "$work" && "${apt[@]}" source ceres-solver && mv ceres-solver-*/ ceres)
  # One header has no include guard, which a unity build needs.
  sed -i '$a #pragma once' "$work"/ceres/internal/ceres/*.h
}

headers=$work/headers
environment "$headers" 'eigen=3.4' xsimd xbyak libboost-devel spirv-headers patchelf
case $system in
  linux)
    environment "$tools" 'gxx_impl_linux-64=16' 'sysroot_linux-64=2.28'
    triple=x86_64-conda-linux-gnu
    options=(-DCMAKE_MODULE_LINKER_FLAGS="-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL")
    ;;
  windows)
    environment "$tools" gxx_impl_win-64 'mdspan=0.6'
    triple=x86_64-w64-mingw32
    # MinGW's GCC does not align the stack for AVX, so the assembler makes those moves unaligned.
    options=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64
      -DCMAKE_CXX_FLAGS="-Wa,-mbig-obj,-muse-unaligned-vector-move -isystem $PWD/cmake/gcc15 -idirafter $tools/include"
      -DCMAKE_MODULE_LINKER_FLAGS=-static)
    ;;
  *) echo "unknown system: $system" >&2 && exit 2 ;;
esac
options+=(-DCMAKE_C_COMPILER="$tools/bin/$triple-gcc" -DCMAKE_CXX_COMPILER="$tools/bin/$triple-g++"
  -DCMAKE_PREFIX_PATH="$work/$system/ceres;$headers")
export PATH=$PATH:$tools/bin:$headers/bin

if [[ ! -d $work/$system/ceres ]]; then
  fetch_ceres
  off=(SUITESPARSE CXSPARSE EIGENSPARSE LAPACK CUDA GFLAGS SCHUR_SPECIALIZATIONS
    BUILD_TESTING BUILD_EXAMPLES BUILD_BENCHMARKS)
  off=("${off[@]/#/-D}")
  cmake -S "$work/ceres" -B "$work/$system/ceres-build" "${options[@]}" "${off[@]/%/=OFF}" \
    -DMINIGLOG=ON -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG -w" -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=12 \
    -DCMAKE_INSTALL_PREFIX="$work/$system/ceres" --log-level=ERROR
  cmake --build "$work/$system/ceres-build" --target install
fi

# The licences of the libraries that are compiled in ask that their notices go along.
mkdir -p "$work/notices"
cp "$work/ceres/LICENSE" "$work/notices/ceres"
for library in eigen3 xbyak xsimd; do
  scripts/setup.sh packages "lib$library-dev"
  cp "/usr/share/doc/lib$library-dev/copyright" "$work/notices/$library"
done

for version; do
  python=$work/linux/python$version
  environment "$python" "python=$version" pip
  "$python/bin/pip" install --quiet --root-user-action=ignore --group wheel
  settings=("${options[@]/#-D/-Ccmake.define.}" -Cbuild-dir="$work/$system/build")
  cp "$python"/lib/python"$version"/site-packages/pybind11-*/licenses/LICENSE "$work/notices/pybind11"
  settings+=(-Cwheel.license-files={LICENSE,'build/wheels/notices/*'})
  if [[ $system == windows ]]; then
    target=$work/windows/python$version
    environment "$target" --platform win-64 "python=$version"
    tag=cp${version/./}
    export _PYTHON_HOST_PLATFORM=win-amd64 SETUPTOOLS_EXT_SUFFIX=.$tag-win_amd64.pyd
    settings+=(-Ccmake.define.SHADEFIT_TARGET_PYTHON="$target/python${version/./}.dll")
  fi
  rm -rf "$work/raw"
  "$python/bin/pip" wheel --quiet --no-deps --no-build-isolation --wheel-dir "$work/raw" "${settings[@]}" .
  unset _PYTHON_HOST_PLATFORM SETUPTOOLS_EXT_SUFFIX
  if [[ $system == linux ]]; then
    "$python/bin/auditwheel" repair --plat manylinux_2_28_x86_64 --wheel-dir dist "$work"/raw/*.whl
  else
    mkdir -p dist && mv "$work"/raw/*.whl dist
  fi
done
