package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var nvccMisplaced = &Rule{
	Name:     "nvcc-misplaced",
	Severity: Error,
	Cause: "The first nvcc is a link or a copy outside the toolkit. nvcc reads the nvcc.profile beside the name that it was " +
		"started by, so it finds none, and CMake takes the wrong folder for the root.",
	Symptoms: []string{
		"Couldn't find CUDA library root",
		"Unable to find cuda_runtime.h",
		"cuda_runtime.h: No such file or directory",
		"cicc: not found",
	},
	Fix: "Put the toolkit's own bin folder first in PATH.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.NvccMisplaced {
			return nil
		}
		return s.lead(toolkit.CUDA, found("%s has no nvcc.profile beside it, so it knows of no toolkit", fault.Subject).at(fault.Subject))
	},
}
