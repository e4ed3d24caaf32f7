# Real ROCm parts to fill layouts with: Debian's HIP 5.2, clang 15 and device libraries, and newer device libraries.
# The libraries get the run paths that AMD's own have.
# needs: debian12-rocm
lib=usr/lib/x86_64-linux-gnu
mkdir "$OUT"
(cd "$NEEDED" && cp -a --parents -t "$OUT" usr/bin/{hip*,rocm*} usr/include/{hip,hsa} usr/lib/llvm-15/{bin,lib/clang} \
  $lib/{amdgcn,libamdhip64.so*,libhsa*.so*,libamd_comgr.so*})
find "$OUT/$lib" -maxdepth 1 -type f -exec patchelf --set-rpath '$ORIGIN:$ORIGIN/../../lib' {} +
cp "$OUT/usr/bin/hipconfig.pl" "$OUT/usr/bin/hipconfig" # one script, as in ROCm 4.5, so that it works through a link
# Clang 22 dropped this macro. Layouts of a newer HIP are filled with these headers too.
sed -i s/__AMDGCN_WAVEFRONT_SIZE/64/ "$OUT"/usr/include/hip/amd_detail/*.h
micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$PWD/new" --no-deps rocm-device-libs=6.4.3
mkdir "$OUT/new"
cp -a new/lib/amdgcn "$OUT/new/"
