package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var cudaNotDiscoverable = &Rule{
	Name:     "cuda-not-discoverable",
	Severity: Error,
	Cause: "A CUDA toolkit is there, but not where the tool looks. CMake searches PATH and /usr/local/cuda, and for the CUDA " +
		"language only PATH; clang searches beside ptxas and /usr/local/cuda.",
	Symptoms: []string{
		"Could not find nvcc, please set CUDAToolkit_ROOT",
		"Could not find `nvcc` executable in any searched paths",
		"Could not find nvcc executable in any searched paths",
		"No CMAKE_CUDA_COMPILER could be found",
		"Failed to detect a default CUDA architecture",
		"Specify CUDA_TOOLKIT_ROOT_DIR",
		"cannot find CUDA installation",
		"cannot find libdevice",
		"Failed to find nvcc",
	},
	Fix:   "Link /usr/local/cuda to it and put its bin folder on PATH.",
	Setup: true,
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.NotFound || fault.Kind != toolkit.CUDA {
			return nil
		}
		return s.lead(toolkit.CUDA, found("%s is not where the tools look", s.target(toolkit.CUDA)))
	},
}
