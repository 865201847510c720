#!/usr/bin/env bash
# Installs what is missing on Debian or Ubuntu, and makes .venv run shadefit from this checkout.
# Any arguments are further packages.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(
  ccache clang clang-format-19 clang-tidy-19 cmake g++ ninja-build python3-dev python3-venv
  libboost-dev libceres-dev libeigen3-dev libfast-float-dev libfmt-dev libgtest-dev
  libxbyak-dev libxsimd-dev
  glslang-tools libvulkan1 mesa-vulkan-drivers "$@"
)
missing=()
for package in "${packages[@]}"; do
  [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
    missing+=("$package")
done
if ((${#missing[@]})); then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi

[[ -x .venv/bin/pip ]] || python3 -m venv .venv
.venv/bin/pip install --quiet 'pip>=25.1'
.venv/bin/pip install --quiet --group test
# Only the Python side: make builds the extension, and puts it beside the sources.
.venv/bin/pip install --quiet --editable . \
  --config-settings=wheel.cmake=false --config-settings=editable.mode=inplace
