package rules

import (
	"path"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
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
		return takesNVIDIAPlatform(fault.Subject)
	},
	// enable_language(HIP) then goes on with nvcc, which is not modelled, so no fault tells of it.
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.ROCm, func(t *toolkit.Toolkit) *Finding {
			config, _ := tool.RunHipconfig(s.View, s.Which("hipconfig"))
			if config.Platform != "nvidia" || s.Getenv("HIP_PLATFORM") != "" || !t.Has(toolkit.HIPRuntime) {
				return nil
			}
			return takesNVIDIAPlatform(path.Clean(s.Which("hipconfig"))).of(toolkit.ROCm, consumer.CMakeHIPLanguage)
		})
	},
}

func takesNVIDIAPlatform(hipconfig string) *Finding {
	return found("hipconfig sees nvcc and no clang++, so it reports the nvidia platform").at(hipconfig).try(repair.SetTo("HIP_PLATFORM", "amd"))
}
