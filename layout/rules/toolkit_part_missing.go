package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var partMissing = &Rule{
	Name:     "toolkit-part-missing",
	Severity: Error,
	Cause:    "The toolkit lacks a part that the tool needs, as a runtime image lacks nvcc and headers. No link can make up for that.",
	Symptoms: []string{
		"Could not find nvcc",
		"Could not find `nvcc`",
		"No CMAKE_CUDA_COMPILER could be found",
		"nvcc: not found",
		"nvcc: command not found",
		"cuda_runtime.h: No such file or directory",
		"cannot find libdevice",
		"cannot find ROCm device library",
		"Could not find a package configuration file provided by",
	},
	Fix: "Start from a devel image, or install the package that the finding names.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		part, ok := partBehind(fault)
		rivals := s.Targets[fault.Kind].Rivals
		if t := s.Targets[fault.Kind].Toolkit; t != nil {
			rivals = []*toolkit.Toolkit{t}
		}
		if !ok || slices.ContainsFunc(rivals, func(t *toolkit.Toolkit) bool { return t.Has(part) }) ||
			part == toolkit.DeviceLibs && s.Inventory.DeviceLibsFor(rivals[0]) != "" {
			return nil
		}
		if !rivals[0].Compiles() {
			return found("%s has only run-time libraries", s.target(fault.Kind)).at(rivals[0].Root).advise("to compile, start from a devel image")
		}
		if fault.Kind == toolkit.ROCm && !rivals[0].Has(toolkit.HIPHeaders) && strings.Contains(string(part), "hip") {
			return found("%s has no HIP", s.target(fault.Kind)).at(rivals[0].Root).advise("install %s", packages[toolkit.HIPHeaders])
		}
		return found("%s has no %s", s.target(fault.Kind), part).at(rivals[0].Root).advise("install %s", cmp.Or(packages[part], string(part)))
	},
}

// partBehind is the part that a fault is about.
func partBehind(fault consumer.Fault) (toolkit.Part, bool) {
	switch fault.Cause {
	case consumer.NotFound, consumer.PartLacking:
		return toolkit.Part(fault.Subject), true
	case consumer.PackageNotFound:
		return toolkit.Part("cmake-" + fault.Subject), true
	case consumer.HIPLangElsewhere, consumer.NoHIPCompiler:
		return toolkit.HIPLangPackage, true
	case consumer.RootRejected:
		return toolkit.Libdevice, true
	default:
		return "", false
	}
}

// packages gives the vendors' package for each part.
var packages = map[toolkit.Part]string{
	toolkit.Nvcc: "cuda-nvcc", toolkit.Ptxas: "cuda-nvcc", toolkit.Nvlink: "cuda-nvcc", toolkit.Fatbinary: "cuda-nvcc", toolkit.Cudafe: "cuda-nvcc",
	toolkit.Cicc: "cuda-nvvm", toolkit.Libdevice: "cuda-nvvm", toolkit.CRTHeaders: "cuda-crt",
	toolkit.CUDAHeaders: "cuda-cudart-dev", toolkit.Cudart: "cuda-cudart-dev", toolkit.CudartStatic: "cuda-cudart-dev", toolkit.Cudadevrt: "cuda-cudart-dev",
	toolkit.HIPHeaders: "hip-dev", toolkit.HIPVersionFile: "hip-dev", toolkit.HIPPackage: "hip-dev", toolkit.HIPLangPackage: "hip-dev",
	toolkit.HIPRuntime: "hip-runtime-amd", toolkit.HSAPackage: "hsa-rocr-dev", toolkit.ComgrPackage: "comgr",
	toolkit.DeviceLibs: "rocm-device-libs", toolkit.DeviceLibsPackage: "rocm-device-libs",
}
