package layout

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Purpose is what an image is for. It decides which consumers have to work.
type Purpose string

// The purposes.
const (
	ForLLVMOffload Purpose = "llvm-offload"
	ForCUDA        Purpose = "cuda"
	ForHIP         Purpose = "hip"
	ForRun         Purpose = "run"
)

// Purposes lists them all.
var Purposes = []Purpose{ForLLVMOffload, ForCUDA, ForHIP, ForRun}

var consumersFor = map[Purpose][]consumer.Name{
	ForCUDA:        {consumer.CMakeCUDAToolkit, consumer.CMakeCUDALanguage, consumer.ClangCUDA},
	ForHIP:         {consumer.CMakeHIPLanguage, consumer.CMakeHIP, consumer.ClangHIP, consumer.ClangDeviceLibs},
	ForLLVMOffload: {consumer.LLVMOffload, consumer.ClangCUDA, consumer.ClangDeviceLibs},
}

var (
	cudaDevPackage = regexp.MustCompile(`^(cuda-nvcc|cuda-minimal-build|cuda-compiler|nvidia-cuda-toolkit$)`)
	hipDevPackage  = regexp.MustCompile(`^(hip-dev|hipcc$|libamdhip64-dev|rocm-dev$|rocm-hip-sdk|aomp)`)
)

// claimedPurposes goes by the image's variables and package database too, so a devel image that lost nvcc is still one.
func claimedPurposes(v view.View, targets map[toolkit.Kind]toolkit.Target) []Purpose {
	has := func(kind toolkit.Kind, parts ...toolkit.Part) bool {
		return slices.ContainsFunc(targets[kind].Rivals, func(t *toolkit.Toolkit) bool { return t.Has(parts...) })
	}
	var purposes []Purpose
	if has(toolkit.CUDA, toolkit.Nvcc) || v.Getenv("NV_CUDA_CUDART_DEV_VERSION") != "" ||
		strings.Contains(v.Getenv("LIBRARY_PATH"), "/usr/local/cuda/lib64/stubs") || toolkit.PackageVersion(v, cudaDevPackage) != "" {
		purposes = append(purposes, ForCUDA)
	}
	if has(toolkit.ROCm, toolkit.HIPHeaders, toolkit.HIPPackage) || toolkit.PackageVersion(v, hipDevPackage) != "" {
		purposes = append(purposes, ForHIP)
	}
	if purposes == nil {
		return []Purpose{ForRun}
	}
	return purposes
}

func (s *study) requiredConsumers() []consumer.Name {
	return slices.DeleteFunc(consumer.Names(), func(name consumer.Name) bool {
		return name != consumer.Loader && !slices.Contains(s.options.Require, name) && !slices.ContainsFunc(s.purposes, func(p Purpose) bool {
			return slices.Contains(consumersFor[p], name) && (p != ForLLVMOffload || name.Kind() == "" || s.offloadsTo(name.Kind()))
		})
	})
}

// offloadsTo reports whether a kind matters to LLVM's offload: the architectures say so, or else its being there.
func (s *study) offloadsTo(kind toolkit.Kind) bool {
	if len(s.options.Archs) > 0 {
		return slices.Contains(s.neededKinds(), kind)
	}
	return consumer.OffloadsTo(kind, s.inventory)
}

func (s *study) neededKinds() []toolkit.Kind {
	needs := map[toolkit.Kind]bool{toolkit.CUDA: slices.Contains(s.purposes, ForCUDA), toolkit.ROCm: slices.Contains(s.purposes, ForHIP)}
	for _, name := range s.options.Require {
		needs[name.Kind()] = true
	}
	for _, arch := range s.options.Archs {
		needs[toolkit.KindFor(arch)] = true
	}
	return slices.DeleteFunc(slices.Clone(gpuKinds), func(kind toolkit.Kind) bool { return !needs[kind] })
}

// mustLoad lists what the loader has to find for a purpose that the user named.
func (s *study) mustLoad(v view.View) []string {
	var names []string
	for _, kind := range gpuKinds {
		if name, _ := rules.RuntimeLibrary(v, s.targets[kind].Toolkit); name != "" && slices.Contains(s.options.Purposes, ForRun) {
			names = append(names, name)
		}
	}
	if slices.Contains(s.options.Purposes, ForLLVMOffload) && s.offloadsTo(toolkit.ROCm) {
		names = append(names, consumer.HSALibrary)
	}
	return names
}
