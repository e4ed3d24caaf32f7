package rules

import (
	"slices"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var curandHeaderMissing = &Rule{
	Name:     "curand-header-missing",
	Severity: Warning,
	Cause:    "Clang includes a cuRAND header in every CUDA file, and slim toolkits leave it out. OpenMP offload does not need it.",
	Symptoms: []string{"'curand_mtgp32_kernel.h' file not found"},
	Fix:      "Install cuRAND's headers, or add their folder to the include path.",
	check: func(s *Survey) []*Finding {
		return s.eachClangWithCUDA(func(clang consumer.Answer) *Finding {
			const header = "/curand_mtgp32_kernel.h"
			dirs := append(s.PathList("CPLUS_INCLUDE_PATH"), clang.Root+"/include", "/usr/include")
			if slices.ContainsFunc(dirs, func(dir string) bool { return s.Exists(dir + header) }) {
				return nil
			}
			f := found("clang cannot compile .cu files: the toolkit has no include%s", header)
			if owners := s.Owners(clang, toolkit.CUDA); len(owners) > 0 && owners[0].Has(toolkit.CurandHeader) {
				return f.at(owners[0].Root).try(repair.Prepend("CPLUS_INCLUDE_PATH", owners[0].Dir(toolkit.CurandHeader)))
			}
			return f.at(s.Real(clang.Root)).advise("install libcurand-dev")
		})
	},
}
