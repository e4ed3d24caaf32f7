package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
)

var nvlinkNotOnPath = &Rule{
	Name:     "nvlink-not-on-path",
	Severity: Warning,
	Cause:    "The link step of clang 14 and 15 looks for nvlink on PATH, and not under the CUDA root that the driver found.",
	Symptoms: []string{"Unable to find 'nvlink' in path"},
	Fix:      "Put the toolkit's bin folder on PATH.",
	check: func(s *Survey) []*Finding {
		return s.eachClangWithCUDA(func(clang consumer.Answer) *Finding {
			if clang.Version.AtLeast(16) || s.Which("nvlink") != "" {
				return nil
			}
			return found("clang %d finds CUDA, but its link step will not find nvlink", clang.Version.Major()).at(clang.Root).try(repair.Prepend("PATH", clang.Root+"/bin"))
		})
	},
}
