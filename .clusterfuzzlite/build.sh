#!/usr/bin/env bash
# ClusterFuzzLite sets CC, CFLAGS, CXXFLAGS, LIB_FUZZING_ENGINE, WORK and OUT.
set -euo pipefail
cd "$(dirname "$0")/.."

cmake -S . -B "$WORK/giselle" -G Ninja -DCMAKE_BUILD_TYPE=None -DBUILD_TESTING=OFF \
  -DGISELLE_FUZZ=ON -DGISELLE_FUZZING_ENGINE="$LIB_FUZZING_ENGINE" -DGISELLE_WERROR=OFF \
  -DCMAKE_EXE_LINKER_FLAGS="--driver-mode=g++ $CXXFLAGS -Wl,--disable-new-dtags" \
  -DCMAKE_BUILD_RPATH="\$ORIGIN/lib"
cmake --build "$WORK/giselle" --target fuzz-targets

# The targets run in an image that has only the C library.
mkdir -p "$OUT/lib"
for target in "$WORK"/giselle/giselle-fuzz-*; do
  cp "$target" "$OUT"
  ldd "$target" | awk '$3 ~ /^\// && $1 !~ /^lib(c|m|dl|rt|pthread|resolv)\.so/ { print $3 }' |
    xargs -r cp -u -t "$OUT/lib"
done
