package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var hipHeadersShadowed = &Rule{
	Name:     "hip-headers-shadowed",
	Severity: Warning,
	Cause:    "The distribution's HIP headers in /usr/include come before those of another ROCm, which looks like a compiler bug.",
	Symptoms: []string{"use of undeclared identifier '__AMDGCN_WAVEFRONT_SIZE'"},
	Fix:      "Remove the distribution's ROCm packages.",
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.ROCm, func(t *toolkit.Toolkit) *Finding {
			system := s.Inventory.Owner(s.Real("/usr/include/hip/hip_runtime.h"))
			if system == nil || system == t || !t.Has(toolkit.HIPHeaders) || system.Version.Cut(2).Compare(t.Version.Cut(2)) == 0 {
				return nil
			}
			return found("the HIP %s headers in /usr/include can shadow those of %s", system.Version, t).at("/usr/include/hip", t.Root).
				of(toolkit.ROCm, consumer.ClangHIP).advise("remove the distribution's libamdhip64-dev")
		})
	},
}
