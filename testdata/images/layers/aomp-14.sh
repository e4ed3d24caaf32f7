# AOMP 14's shape, from Debian's real HIP, clang and device libraries: all flat in one prefix under /usr/lib.
# Its CMake packages are those of the fixture, which compute their paths as ROCm 4.5's do.
# needs: debian12-rocm
root=tree/usr/lib/aomp_14.0-0
lib=$NEEDED/usr/lib/x86_64-linux-gnu
mkdir -p $root/{bin,include,lib}
cp -L "$NEEDED"/usr/lib/llvm-15/bin/{clang,lld,clang-offload-bundler,llvm-objcopy} "$NEEDED"/usr/bin/{hipcc,hipcc.pl,hipconfig,hipconfig.pl,hipvars.pm,rocm_agent_enumerator} $root/bin/
cp "$NEEDED/usr/share/hip/version" $root/bin/.hipVersion
ln -s clang $root/bin/clang++
cp -a "$NEEDED/usr/lib/llvm-15/lib/clang" "$lib"/{libamdhip64.so*,libhsa*.so*,libamd_comgr.so*} $root/lib/
find $root/lib -maxdepth 1 -type f -exec patchelf --set-rpath '$ORIGIN' {} +
cp -a "$NEEDED"/usr/include/{hip,hsa} $root/include/
cp -a "$lib/amdgcn" $root/
awk '/^[a-z]/ { file = $2 ~ /\.cmake$/ ? "tree" $2 : ""; if (file) system("mkdir -p $(dirname " file ")") }
     /^  \|/ && file { print substr($0, 5) >file }' "$(dirname "$0")/../../layouts/aomp-14.snapshot"
ln -s aomp_14.0-0 tree/usr/lib/aomp
tar --create --file "$OUT" --directory tree --owner=0 --group=0 usr
