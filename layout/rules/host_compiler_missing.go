package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var hostCompilerMissing = &Rule{
	Name:     "host-compiler-missing",
	Severity: Error,
	Cause:    "There is no C++ compiler or no make. nvcc needs gcc even to say where its toolkit is.",
	Symptoms: []string{
		"No CMAKE_CXX_COMPILER could be found",
		"Failed to preprocess host compiler properties",
		"gcc: No such file or directory",
		"CMake was unable to find a build program",
	},
	Fix: "Install g++ and make.",
	explain: func(_ *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.NoHostCompiler {
			return nil
		}
		return found("the image has no %s that works", fault.Subject).advise("install g++ and make")
	},
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.CUDA, func(t *toolkit.Toolkit) *Finding {
			if !t.Has(toolkit.Nvcc) || s.Settings.AssumeBuildTools || s.Which("cmake")+s.Which("g++")+s.Which("c++")+s.Which("clang++")+s.Getenv("CXX") != "" {
				return nil
			}
			return found("the image has nvcc but no C++ compiler for it; the predictions assume g++").of(toolkit.CUDA, consumer.CMakeCUDALanguage).
				only(Warning).advise("install g++ and make")
		})
	},
}
