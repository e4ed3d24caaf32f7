package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var packagePathWrong = &Rule{
	Name:     "cmake-package-path-wrong",
	Severity: Error,
	Cause: "A CMake package computes a path from where it expects to be. HIP's before 5.2 expect <root>/hip, so in a flat " +
		"install such as AOMP they name <prefix>/../include, and behind that a builtins library that is not there.",
	Symptoms: []string{
		"includes non-existent path",
		"libclang_rt.builtins-x86_64.a",
		"CLANGRT_BUILTINS-NOTFOUND",
		"contains relative path in its",
	},
	Fix: "Present HIP under <root>/hip in a tree of links.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.PackagePathWrong {
			return nil
		}
		return s.lead(toolkit.ROCm, found("%s", fault.Message).at(fault.Path))
	},
}
