package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
)

var llvmToolMissing = &Rule{
	Name:     "llvm-tool-missing",
	Severity: Error,
	Cause:    "Clang needs a program or library that distributions package apart from it.",
	Symptoms: []string{
		"Executable \"lld\" doesn't exist",
		"Executable \"clang-offload-bundler\" doesn't exist",
		"nvlink command failed",
		"libclang_rt.builtins",
	},
	Fix: "Install lld, clang-tools, llvm and compiler-rt of the same version.",
	explain: func(_ *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.ToolMissing {
			return nil
		}
		return found("%s has no %s", fault.Path, fault.Subject).at(fault.Path).advise("install %s of the same version", fault.Subject)
	},
}
