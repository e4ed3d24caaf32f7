# Debian 12 with CMake and a packaged clang 22. clang-tools-22 is left out on purpose: a recipe has to notice.
mmdebstrap --quiet --variant=apt \
  --include=clang-22,lld-22,llvm-22-dev,cmake,make,ninja-build,g++,python3,libffi-dev,libzstd-dev,zlib1g-dev \
  bookworm "$OUT"
