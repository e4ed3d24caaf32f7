# A conda-forge CUDA environment as conda lays it out, at /opt/conda/envs/gpu.
micromamba create --quiet --yes --prefix "$PWD/tree/opt/conda/envs/gpu" --relocate-prefix /opt/conda/envs/gpu --override-channels --channel conda-forge \
  cuda-version=12.9 cuda-nvcc-impl cuda-cudart-dev cuda-driver-dev
tar --create --file "$OUT" --directory tree --owner=0 --group=0 opt
