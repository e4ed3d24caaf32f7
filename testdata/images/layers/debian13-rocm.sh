# Debian 13's own ROCm 5.7, as apt installs it.
mmdebstrap --quiet --variant=apt --include=cmake,make,g++,hipcc,libamdhip64-dev,rocm-device-libs-17 trixie "$OUT"
