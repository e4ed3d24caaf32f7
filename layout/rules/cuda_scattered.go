package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var cudaScattered = &Rule{
	Name:     "cuda-scattered",
	Severity: Error,
	Cause: "The toolkit's parts are all there, but not under one root with NVIDIA's names. Debian, conda, pip and Nix " +
		"install it so.",
	Symptoms: []string{
		"Unable to find cuda_runtime.h",
		"Unable to find cudart library",
		"missing: CUDA_INCLUDE_DIRS",
		"missing: CUDA_CUDART",
		"cannot find libdevice",
		"cannot find -lcudart",
	},
	Fix: "Add the missing names, or a root made of links.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.PartLacking && fault.Cause != consumer.RootRejected || fault.Kind != toolkit.CUDA {
			return nil
		}
		return s.lead(toolkit.CUDA, found("the parts of %s are not all under the root that the tools take", s.target(toolkit.CUDA)))
	},
}
