#!/bin/sh
# Asks the real CMake, clang and loader what they find, and prints each answer beside gpuroot's prediction.
# It exits 1 if a tool fails or a prediction is wrong.
work=$(mktemp -d) || exit 3
trap 'rm -rf "$work"' EXIT
status=0

# probe NUMBER CONSUMER TOOL PREDICTED_VERDICT PREDICTED_ROOT ARGUMENT...
probe() {
  number=$1 name=$2 tool=$3 predicted="$4 $5"
  shift 5
  dir=$work/$number root='' kernel='' verdict=ok
  mkdir "$dir" && cd "$dir" || exit 3
  "$(echo "$name" | tr - _)" "$@" >log 2>&1 || { verdict=fails root=''; }
  error=''
  if [ $verdict = fails ] || [ "$kernel" = 'not built' ]; then
    error=$(sed -n '/[Ee]rror\|not found\|FAILED/,$p' log | grep -v '^ *$' | head -n 12 | tr '\t\n' '  ' | tr -s ' ' | cut -c 1-600)
    status=1
  fi
  remark=''
  if [ "$predicted" != "$verdict $root" ] && [ "$predicted" != 'unknown ' ]; then
    remark="  WRONG: predicted $predicted" status=1
  fi
  if [ "${GPUROOT_PROBE_FORMAT-}" = tsv ]; then
    printf 'probe\t%s\t%s\t%s\t%s\t%s\n' "$number" $verdict "$root" "$kernel" "$error"
  else
    printf '%-23s %-5s %s  (%s%s)%s\n' "$name" $verdict "$root" "$tool" "${kernel:+, kernel $kernel}" "$remark"
    [ -z "$error" ] || printf '    %s\n' "$error"
  fi
}
finish() { exit $status; }

# configure OPTION... takes the body of a project on standard input. The project sets the variable root.
configure() {
  {
    echo 'cmake_minimum_required(VERSION 3.16)'
    echo 'project(probe CXX)'
    echo 'set(package_folders "/(lib(64)?(/[a-z0-9_]+-linux-gnu)?|share)/cmake/[^/]+$")'
    cat
    echo 'file(WRITE "${CMAKE_BINARY_DIR}/root" "${root}")'
  } >CMakeLists.txt
  echo 'int main() { return 0; }' >main.cpp
  generator='Unix Makefiles'
  command -v make >/dev/null || command -v gmake >/dev/null || generator=Ninja
  "$tool" -G "$generator" -S . -B build "$@" && root=$(cat build/root)
}
build_kernel() {
  [ "$kernels" = true ] || return 0
  if "$tool" --build build; then kernel=built; else kernel='not built'; fi
}
kernel_source() {
  printf '%s\n' "$1" '__global__ void fill(int *out) { out[threadIdx.x] = 1; }' 'int main() { fill<<<1, 1>>>(nullptr); return 0; }'
}

cmake_cudatoolkit() {
  configure "$@" <<'CMAKE'
find_package(CUDAToolkit REQUIRED)
get_filename_component(root "${CUDAToolkit_BIN_DIR}" DIRECTORY)
CMAKE
}

cmake_cuda_language() {
  kernel_source '' >kernel.cu
  configure "$@" <<'CMAKE' && build_kernel
enable_language(CUDA)
add_executable(kernel kernel.cu)
set(root "${CMAKE_CUDA_COMPILER_TOOLKIT_ROOT}")
CMAKE
}

cmake_findcuda() {
  configure "$@" <<'CMAKE'
find_package(CUDA REQUIRED)
set(root "${CUDA_TOOLKIT_ROOT_DIR}")
CMAKE
}

cmake_hip_language() {
  kernel_source '#include <hip/hip_runtime.h>' >kernel.hip
  configure "-DCMAKE_HIP_ARCHITECTURES=$amd_arch" "$@" <<'CMAKE' && build_kernel
enable_language(HIP)
add_executable(kernel kernel.hip)
string(REGEX REPLACE "(.)/$" "\\1" root "${CMAKE_HIP_COMPILER_ROCM_ROOT}")
CMAKE
}

cmake_hip() {
  configure "-DGPU_TARGETS=$amd_arch" "$@" <<'CMAKE'
find_package(hip REQUIRED)
add_executable(main main.cpp)
target_link_libraries(main hip::device)
string(REGEX REPLACE "${package_folders}" "" root "${hip_DIR}")
CMAKE
  [ $? = 0 ] && root=${root:-/}
}

cmake_hsa() {
  configure "$@" <<'CMAKE'
find_package(hsa-runtime64 REQUIRED)
add_executable(main main.cpp)
target_link_libraries(main hsa-runtime64::hsa-runtime64)
string(REGEX REPLACE "${package_folders}" "" root "${hsa-runtime64_DIR}")
CMAKE
  [ $? = 0 ] && root=${root:-/}
}

# The two searches of LLVM's offload build, made required, and then the use that its tests make of the CUDA root.
llvm_offload() {
  configure "-Dhas_cuda=$has_cuda" "-Dhas_rocm=$has_rocm" "$@" <<'CMAKE' || return
if(has_rocm)
  find_package(hsa-runtime64 1.2.0 REQUIRED HINTS ${CMAKE_INSTALL_PREFIX} PATHS /opt/rocm)
  add_executable(main main.cpp)
  target_link_libraries(main hsa-runtime64::hsa-runtime64)
  string(REGEX REPLACE "${package_folders}" "" root "${hsa-runtime64_DIR}")
endif()
if(has_cuda OR NOT has_rocm)
  find_package(CUDAToolkit REQUIRED)
  get_filename_component(root "${CUDAToolkit_BIN_DIR}" DIRECTORY)
endif()
CMAKE
  root=${root:-/}
  [ "$has_cuda" = true ] || return 0
  if [ -n "$any_clang" ]; then
    "$any_clang" --cuda-path="$root" -v 2>&1 | grep 'Found CUDA installation' && return
  else
    [ -e "$root/bin" ] && [ -e "$root/include" ] && [ -e "$root/nvvm/libdevice/libdevice.10.bc" ] && return
  fi
  echo "error: clang does not accept --cuda-path=$root"
  return 1
}

# clang_reports WHAT takes the root from the line that clang -v prints for an installation.
clang_reports() {
  root=$("$tool" -v 2>&1 | sed -n "s/^Found $1 installation: \\(.*\\), version.*/\\1/p" | head -n 1)
  [ -n "$root" ] || { echo "error: cannot find $1 installation"; return 1; }
}
clang_cuda() { clang_reports CUDA; }
clang_hip() { clang_reports HIP; }

clang_rocm_device_libs() {
  "$tool" -### -x hip -c /dev/null -nogpuinc "--offload-arch=$amd_arch" >commands 2>&1
  grep 'error: ' commands && return 1
  root=$(sed -n 's/.*"\([^"]*\)\/ocml[.a-z]*\.bc".*/\1/p' commands | head -n 1)
  [ -n "$root" ]
}

# loader takes files to resolve, and LIBRARY=CALLER for each dlopen. Preloading a bare name searches as dlopen does.
opened() { LD_PRELOAD=$1 ldd "${2:-/bin/sh}" 2>/dev/null | sed -n "s/^[[:space:]]*$1 => \\(\\/.*\\) (0x.*/\\1/p"; }
loader() {
  failed=0
  for item in "$@"; do
    case $item in
    /*) ldd "$item" | grep 'not found' | grep -v 'libcuda\.so\|libnvidia-' && failed=1 ;;
    *) [ -n "$(opened "${item%%=*}" "${item#*=}")" ] || { echo "error: ${item%%=*}: cannot open shared object file"; failed=1; } ;;
    esac
  done
  for item in libcuda.so.1 libcuda.so; do
    case $(readlink -f "$(opened $item)") in
    */stubs/*) echo "error: $item is a stub" && failed=1 ;;
    esac
  done
  return $failed
}
