#!/usr/bin/env bash
# Installs what is missing, builds, runs the label quick, and writes its report.
# Arguments go to CMake, as in -DPLATFORM=cuda.
set -euo pipefail
cd "$(dirname "$0")"
source scripts/install.sh

install_needs "${build_needs[@]}"
install_optional "${optional_needs[@]}"
cmake -B build "$@"
echo "Building"
cmake --build build -j "$(nproc)" >/dev/null
status=0
build/bin/shakedown run -L quick --output build/results || status=$?
if [ $status != 2 ]; then
  rm -f build/results/report.html
  build/bin/shakedown report build/results --html build/results/report.html >/dev/null || true
  [ ! -e build/results/report.html ] || echo "Report: $PWD/build/results/report.html"
fi
exit $status
