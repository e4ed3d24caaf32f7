package rules

import (
	"path"
	"slices"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var gccWithoutHeaders = &Rule{
	Name:     "gcc-without-headers",
	Severity: Error,
	Cause:    "Clang takes its C++ library from the newest GCC folder, even one that only a C or Fortran compiler put there.",
	Symptoms: []string{"'cmath' file not found", "Could not find standard C++ header", "cannot find -lstdc++"},
	Fix:      "Install that GCC's libstdc++ headers, or give clang --gcc-install-dir.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.GCCWithoutHeaders {
			return nil
		}
		return s.headerless(fault.Subject)
	},
	check: func(s *Survey) []*Finding {
		installs := tool.GCCInstalls(s.View)
		for _, llvm := range s.Inventory.Of(toolkit.LLVM) {
			clang, runs := tool.RunClang(s.View, llvm.Install.Binary)
			if !runs {
				continue
			}
			if gcc, chosen := clang.GCC(); chosen && !gcc.Headers && slices.ContainsFunc(installs, hasHeaders) {
				return []*Finding{s.headerless(gcc.Dir).of("", consumer.ClangCUDA, consumer.ClangHIP)}
			}
		}
		return nil
	},
}

func hasHeaders(gcc tool.GCCInstall) bool { return gcc.Headers }

func (s *Survey) headerless(dir string) *Finding {
	f := found("clang takes GCC from %s, which has no C++ headers", dir).at(dir).advise("install libstdc++-%s-dev", path.Base(dir))
	installs := tool.GCCInstalls(s.View)
	if i := slices.IndexFunc(installs, hasHeaders); i >= 0 {
		for _, llvm := range s.Inventory.Of(toolkit.LLVM) {
			f.try(repair.ClangOption(s.View, llvm, "--gcc-install-dir="+installs[i].Dir))
		}
	}
	return f
}
