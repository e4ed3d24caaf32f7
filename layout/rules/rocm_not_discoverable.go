package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var rocmNotDiscoverable = &Rule{
	Name:     "rocm-not-discoverable",
	Severity: Error,
	Cause: "A ROCm is there, but not where the tool looks. /opt/rocm is not one of CMake's prefixes, and CMake never reads " +
		"ROCM_PATH; clang looks beside itself and in /opt/rocm.",
	Symptoms: []string{
		"Failed to find ROCm root directory",
		"Failed to find HIP root directory",
		"cannot find HIP runtime",
		"Could not find a package configuration file provided by \"hip\"",
		"Could not find a package configuration file provided by \"hsa-runtime64\"",
		"hipcc: No such file or directory",
		"cannot find -lamdhip64",
	},
	Fix:   "Link /opt/rocm to it and put its bin folder on PATH.",
	Setup: true,
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		switch {
		case fault.Cause == consumer.PackageNotFound && fault.Path == "":
			return s.lead(toolkit.ROCm, found("the CMake packages of %s are under none of CMake's prefixes", s.target(toolkit.ROCm)))
		case fault.Cause == consumer.NotFound || fault.Cause == consumer.PartLacking:
			return s.lead(toolkit.ROCm, found("clang does not find the HIP runtime of %s", s.target(toolkit.ROCm)))
		}
		return nil
	},
}
