package rules

import (
	"path"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var packageBroken = &Rule{
	Name:     "cmake-package-broken",
	Severity: Error,
	Cause:    "A CMake package stops with an error of its own, most often since a file that it names is not installed.",
	Symptoms: []string{
		"but this file does not exist",
		"referenced by variable",
		"clangrt builtins lib",
		"HSA header not found",
		"'math.h' file not found",
	},
	Fix: "Install the package that has the file.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.PackageBroken {
			return nil
		}
		f := s.lead(toolkit.ROCm, found("%s: %s", path.Base(fault.Path), fault.Message).at(fault.Path))
		if fault.Subject != "" {
			f.advise("install the package that has %s", path.Base(fault.Subject))
		}
		return f
	},
}
