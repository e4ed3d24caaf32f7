package rules

import (
	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
)

var packageTooOld = &Rule{
	Name:     "cmake-package-too-old",
	Severity: Error,
	Cause:    "CMake 4 refuses files that ask for compatibility with a CMake older than 3.5, as ROCm's hip-config.cmake did.",
	Symptoms: []string{"Compatibility with CMake < 3.5 has been removed"},
	Fix:      "Set CMAKE_POLICY_VERSION_MINIMUM=3.5.",
	explain: func(_ *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.PolicyTooOld {
			return nil
		}
		return found("CMake 4 refuses %s, which was written for a CMake before 3.5", fault.Subject).at(fault.Subject).
			try(repair.SetTo(cmake.PolicyMinimum, "3.5"))
	},
}
