# conda-forge's CUDA 12.9, rearranged as NVIDIA's installer lays it out, at /opt/cuda.
micromamba create --quiet --yes --prefix "$PWD/env" --override-channels --channel conda-forge \
  cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-driver-dev
root=tree/opt/cuda
target=targets/x86_64-linux
mkdir -p $root/bin $root/$target
for program in nvcc ptxas nvlink fatbinary cudafe++ bin2c __nvcc_device_query crt; do
  cp -a env/bin/$program $root/bin/
done
cp -a env/nvvm $root/
cp -a env/$target/include env/$target/lib $root/$target/
ln -s $target/include $root/include
ln -s $target/lib $root/lib64
cat >$root/bin/nvcc.profile <<'PROFILE'
TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/$(_TARGET_DIR_)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/$(_TARGET_DIR_)/lib/stubs" "-L$(TOP)/$(_TARGET_DIR_)/lib"
PROFILE
tar --create --file "$OUT" --directory tree --owner=0 --group=0 opt
