package rules

import (
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var mathLibsOutsideRoot = &Rule{
	Name:     "math-libs-outside-root",
	Severity: Note,
	Cause: "The HPC SDK keeps cuBLAS and the other math libraries outside the CUDA root. FindCUDAToolkit knows that from " +
		"CMake 3.22; the old FindCUDA does not.",
	Symptoms: []string{"missing: CUDA_CUBLAS_LIBRARIES", "CUDA_cublas_LIBRARY"},
	Fix:      "Use FindCUDAToolkit, or put math_libs in CMAKE_PREFIX_PATH.",
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.CUDA, func(t *toolkit.Toolkit) *Finding {
			if !t.Has(toolkit.MathLibs) || s.Exists(t.Root+"/include/cublas_v2.h") {
				return nil
			}
			return found("the math libraries of %s are in %s", t, t.Parts[toolkit.MathLibs]).at(t.Parts[toolkit.MathLibs]).
				try(repair.Prepend("CMAKE_PREFIX_PATH", t.Parts[toolkit.MathLibs]))
		})
	},
}
