package rules

import (
	"strings"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var driverTooOld = &Rule{
	Name:     "driver-too-old",
	Severity: Error,
	Cause: "The driver given with --driver is older than the image needs. Within one major CUDA version an older driver runs " +
		"compiled kernels but not PTX; across versions only the compat libraries help, and only on data-center GPUs.",
	Symptoms: []string{
		"CUDA driver version is insufficient",
		"unsatisfied condition: cuda>=",
		"forward compatibility was attempted on non supported HW",
		"the provided PTX was compiled with an unsupported toolchain",
	},
	Fix: "Upgrade the driver, or use an older CUDA.",
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.CUDA, func(t *toolkit.Toolkit) *Finding {
			if s.Driver == nil || t != s.Targets[toolkit.CUDA].Toolkit && s.Targets[toolkit.CUDA].Toolkit != nil {
				return nil
			}
			supported := tool.CUDAOfDriver(s.Driver)
			starts, brands := tool.MeetsRequirement(s.Getenv("NVIDIA_REQUIRE_CUDA"), s.Driver)
			switch {
			case !starts && len(brands) == 0 && s.Getenv("NVIDIA_DISABLE_REQUIRE") == "":
				return found("NVIDIA_REQUIRE_CUDA stops the container from starting on driver %s, which supports CUDA %s", s.Driver, supported)
			case len(t.Version) < 2:
				return found("the version of %s cannot be told, so driver %s cannot be checked against it", t, s.Driver)
			case supported.Compare(t.Version) >= 0:
				return nil
			case !starts && len(brands) > 0:
				return found("on driver %s the container starts only with GPUs of the brands %s", s.Driver, strings.Join(brands, ", ")).only(Warning)
			case supported.Major() == t.Version.Major():
				return found("driver %s supports CUDA %s: kernels that %s compiled for the GPU run, but its PTX does not", s.Driver, supported, t).only(Warning)
			case t.Has(toolkit.CompatDriver):
				return found("driver %s supports CUDA %s: %s runs only through its compat libraries, on data-center GPUs", s.Driver, supported, t).
					at(t.Dir(toolkit.CompatDriver)).only(Warning)
			}
			return found("driver %s supports CUDA %s, and %s has no compat libraries", s.Driver, supported, t).at(t.Root)
		})
	},
}
