package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var hipCompilerNotFound = &Rule{
	Name:     "hip-compiler-not-found",
	Severity: Error,
	Cause: "CMake looks for a program named exactly clang++, where hipconfig says and then on PATH. Distributions install " +
		"only clang++-N, and ROCm keeps its own off PATH.",
	Symptoms: []string{"No CMAKE_HIP_COMPILER could be found"},
	Fix:      "Put hipconfig on PATH, or set HIPCXX.",
	Setup:    true,
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.NoHIPCompiler {
			return nil
		}
		f := found("CMake finds no clang++ to compile HIP with")
		if len(s.Inventory.Of(toolkit.LLVM)) == 0 {
			return f.advise("install clang")
		}
		return s.lead(toolkit.ROCm, f)
	},
}
