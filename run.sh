#!/usr/bin/env bash
# Installs what is missing, builds, and runs the label quick. Arguments go to CMake, as in -DPLATFORM=cuda.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/install.sh

install_needs "${build_needs[@]}"
install_optional "${optional_needs[@]}"
cmake -B build "$@"
echo "Building"
cmake --build build -j "$(nproc)" >/dev/null
exec build/bin/shakedown run -L quick --output build/results
