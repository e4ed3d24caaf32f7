# Debian 12 with CMake, a C++ compiler and the libraries that ROCm's parts need, but no toolkit and no clang.
mmdebstrap --quiet --variant=apt --include=cmake,make,g++,perl,libnuma1,libelf1,libdrm-amdgpu1,libllvm15,libclang-cpp15 bookworm "$OUT"
