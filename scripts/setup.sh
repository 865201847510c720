#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, and makes .venv run shadefit from this checkout.
#   setup.sh bake          what building and baking need
#   setup.sh test          what the tests and linters need besides
#   setup.sh packages ...  further Debian packages
#   setup.sh group ...     further dependency groups of pyproject.toml
set -euo pipefail
cd "$(dirname "$0")/.."

packages() {
  local missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# uv downloads in parallel, which saves minutes over pip.
python_packages() { .venv/bin/uv pip install --quiet --python .venv/bin/python "$@"; }

group() { for name; do python_packages --group "$name"; done; }

# cmake/compiler.cmake checks the compiler.
check_cmake() {
  local version
  version=$(cmake --version 2>/dev/null | sed -n 's/^cmake version //p') || true
  printf '4.4\n%s\n' "$version" | sort --version-sort --check=quiet && return
  echo "shadefit needs CMake 4.4 or later, and found ${version:-none}. Install it with one of:
  pipx install cmake
  conda install -c conda-forge 'cmake>=4.4'" >&2
  exit 1
}

for_bake() {
  check_cmake
  packages ccache glslang-tools ninja-build python3-dev python3-venv \
    libboost-dev libceres-dev libeigen3-dev libxbyak-dev libxsimd-dev spirv-headers
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  [[ -x .venv/bin/uv ]] || .venv/bin/pip install --quiet uv
  # Only the Python side: make builds the extension, and puts it beside the sources.
  python_packages --group build --editable . \
    --config-settings-package=shadefit:{wheel.cmake=false,editable.mode=inplace}
}

for_test() {
  packages clang-22 clang-format-22 clang-tidy-22 libgtest-dev \
    libvulkan1 mesa-vulkan-drivers sollya
  group test
}

case $1 in
  bake | test) "for_$1" ;;
  packages | group) "$@" ;;
  *) echo "unknown step: $1" >&2 && exit 2 ;;
esac
