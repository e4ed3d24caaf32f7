# The real tools that layouts are tried against: three clangs and a host compiler, but no toolkit and no CMake on PATH.
# The libraries are those that the ROCm parts need.
mmdebstrap --quiet --variant=apt \
  --include=clang-16,clang-19,clang-22,lld-16,lld-19,lld-22,clang-tools-16,clang-tools-19,clang-tools-22 \
  --include=llvm-16,llvm-19,llvm-22,libclang-rt-16-dev,libclang-rt-19-dev,libclang-rt-22-dev,g++,make,perl,libnuma1,libelf1,libdrm-amdgpu1,libllvm15,libclang-cpp15 \
  bookworm "$OUT"
