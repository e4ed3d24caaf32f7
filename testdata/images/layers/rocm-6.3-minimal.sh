# What OpenMP offload needs of ROCm and no more: the HSA runtime and the device libraries, with no HIP and no /opt/rocm link.
conda=(micromamba create --quiet --yes --override-channels --channel conda-forge)
"${conda[@]}" --prefix "$PWD/hsa" rocr-runtime=6.3.3
"${conda[@]}" --prefix "$PWD/bitcode" --no-deps rocm-device-libs=6.4.3
root=tree/opt/rocm-6.3.3
mkdir -p $root/{.info,lib/cmake,include}
echo 6.3.3-74 >$root/.info/version
cp -a hsa/include/hsa $root/include/
cp -a hsa/lib/cmake/hsa-runtime64 $root/lib/cmake/
cp -a hsa/lib/libhsa-runtime64.so* $root/lib/
# The runtime finds these beside itself, so that the base needs nothing more.
env -u LD_LIBRARY_PATH ldd hsa/lib/libhsa-runtime64.so | awk -v dir="$PWD/hsa/" '$3 ~ "^(" dir "|hsa/)" { print $3 }' | xargs cp -L -t $root/lib/
cp -a bitcode/lib/amdgcn $root/
tar --create --file "$OUT" --directory tree --owner=0 --group=0 opt
