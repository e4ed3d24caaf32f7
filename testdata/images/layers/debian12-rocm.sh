# Debian 12's own ROCm 5.2, as apt installs it.
mmdebstrap --quiet --variant=apt --include=cmake,make,g++,hipcc,libamdhip64-dev,rocm-device-libs bookworm "$OUT"
