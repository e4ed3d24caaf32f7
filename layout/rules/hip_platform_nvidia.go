package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
)

var hipPlatformNVIDIA = &Rule{
	Name:     "hip-platform-nvidia",
	Severity: Error,
	Cause:    "hipconfig finds nvcc and no clang++, so HIP is set up for NVIDIA GPUs and links nothing of ROCm.",
	Symptoms: []string{"Unexpected HIP_PLATFORM", "Must define exactly one of __HIP_PLATFORM_AMD__"},
	Fix:      "Set HIP_PLATFORM=amd.",
	explain: func(_ *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.HIPPlatformNVIDIA {
			return nil
		}
		return found("%s", fault.Message).at(fault.Subject).try(repair.SetTo("HIP_PLATFORM", "amd"))
	},
}
