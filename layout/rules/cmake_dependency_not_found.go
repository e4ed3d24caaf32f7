package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var packageDependencyNotFound = &Rule{
	Name:     "cmake-dependency-not-found",
	Severity: Error,
	Cause: "A HIP package finds its dependencies by fresh searches, and one is under none of CMake's prefixes. The HIP " +
		"language's test project does not even know the multiarch folder before CMake 3.27.",
	Symptoms: []string{
		"provided by \"amd_comgr\"",
		"provided by \"AMDDeviceLibs\"",
		"could not be found because dependency",
	},
	Fix:   "Put the ROCm root in CMAKE_PREFIX_PATH, in the environment.",
	Setup: true,
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.PackageNotFound {
			return nil
		}
		f := s.lead(toolkit.ROCm, found("HIP's CMake packages need %s, which is installed but not found", fault.Subject).at(fault.Path))
		if site := s.Sites[toolkit.ROCm]; site != nil {
			f.try(site.PointAtPackage(fault.Subject))
		}
		return f
	},
}
