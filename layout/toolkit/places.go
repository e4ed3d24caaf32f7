package toolkit

import (
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/view"
)

// On a live machine nothing is crawled but the folders that the user names. These are the places that are probed instead.
var (
	knownPrefixes = []string{
		"/usr", "/usr/local", "/usr/local/cuda*", "/opt/cuda*", "/opt/nvidia/hpc_sdk/Linux_*/*/cuda/[0-9]*",
		"/usr/lib/cuda", "/usr/lib/nvidia-cuda-toolkit", "/opt/rocm*", "/opt/rocm/core-*", "/usr/lib/aomp*", "/usr/lib64/rocm",
		"/usr/lib/llvm-*", "/opt/llvm*", "/opt/conda",
	}
	// RootVariables name a toolkit's root, or a folder or program in one.
	RootVariables = []string{
		"PATH", "LD_LIBRARY_PATH", "LIBRARY_PATH", "CMAKE_PREFIX_PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "CXX",
		"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT", "CUDACXX", "EBROOTCUDA", "NVHPC_CUDA_HOME",
		"ROCM_PATH", "HIP_PATH", "HSA_PATH", "HIPCXX", "HIP_CLANG_PATH", "HIP_DEVICE_LIB_PATH", "AOMP",
	}
	innerPrefixes = []string{
		"", "/llvm", "/lib/llvm", "/hip", "/hsa",
		"/lib/python3*/*-packages/nvidia/*", "/lib/python3*/*-packages/_rocm_sdk_*",
	}
	markerFolders = []string{
		"bin", "nvvm/bin", "nvvm/libdevice", "libdevice", "compat", "include", "include/crt", "include/hip", "include/hsa",
		"lib", "lib64", "lib/*-linux-gnu", "lib*/stubs", "lib/*-linux-gnu/stubs", "lib*/cmake/*", "lib/*-linux-gnu/cmake/*",
		"targets/*/include", "targets/*/include/crt", "targets/*/lib", "targets/*/lib/stubs",
		"amdgcn/bitcode", "lib/amdgcn/bitcode", "lib/*-linux-gnu/amdgcn/bitcode", "lib/clang/*/amdgcn/bitcode", "lib/clang/*/lib/amdgcn/bitcode",
	}
)

// searchDepth bounds the crawl of a folder that the user names.
const searchDepth = 10

func probeKnownPlaces(v view.View) (files, unlisted []string) {
	for _, dir := range v.Search {
		found, missed := crawl(v, dir, searchDepth)
		files, unlisted = append(files, found...), append(unlisted, missed...)
	}
	// Only what is found matters to a snapshot, not each of these guesses.
	system := v.System
	system.Observer = nil
	v = view.New(system)
	for _, prefix := range prefixesToProbe(v) {
		for _, pattern := range markerFolders {
			for _, file := range v.Glob(prefix + "/" + pattern + "/*") {
				if IsMarker(file) && IsMarker(v.Real(file)) && v.IsFile(file) {
					files = append(files, v.Real(file))
				}
			}
		}
	}
	return files, unlisted
}

func prefixesToProbe(v view.View) []string {
	outer := slices.Clone(knownPrefixes)
	var named []string
	for _, name := range RootVariables {
		named = append(named, v.PathList(name)...)
	}
	for _, value := range v.Cache.With(v.Defines) {
		named = append(named, strings.Split(value, ";")...)
	}
	for _, program := range []string{"nvcc", "ptxas", "hipcc", "hipconfig", "clang", "clang++"} {
		named = append(named, v.Real(v.Which(program)))
	}
	for _, name := range named {
		if name = path.Clean(name); v.IsFile(name) {
			name = path.Dir(name)
		}
		if prefix := rocmFolders.ReplaceAllString(cudaFolders.ReplaceAllString(name, ""), ""); path.IsAbs(prefix) && prefix != "/" {
			outer = append(outer, strings.TrimSuffix(strings.TrimSuffix(prefix, "/llvm"), "/lib"), prefix)
		}
	}
	var prefixes []string
	for _, pattern := range outer {
		for _, inner := range innerPrefixes {
			for _, prefix := range v.Glob(pattern + inner) {
				prefixes = append(prefixes, v.Real(prefix))
			}
		}
	}
	slices.Sort(prefixes)
	return slices.DeleteFunc(slices.Compact(prefixes), func(prefix string) bool { return prefix == "" })
}
