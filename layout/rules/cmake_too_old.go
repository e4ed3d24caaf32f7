package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
)

var cmakeTooOld = &Rule{
	Name:     "cmake-too-old",
	Severity: Error,
	Cause:    "This CMake does not know HIP as a language.",
	Symptoms: []string{"CMakeDetermineHIPCompiler.cmake"},
	Fix:      "Install CMake 3.21.3 or later.",
	explain: func(_ *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.Unsupported {
			return nil
		}
		return found("%s", fault.Message).advise("install a newer CMake")
	},
}
