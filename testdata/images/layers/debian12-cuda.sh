# Debian 12's own CUDA 11.8, as apt installs it: 6 GB in one layer.
mmdebstrap --quiet --variant=apt --components=main,contrib,non-free,non-free-firmware \
  --include=cmake,make,g++,clang-19,nvidia-cuda-toolkit bookworm "$OUT"
