package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/tool"
)

var cudaNewerThanClang = &Rule{
	Name:     "cuda-newer-than-clang",
	Severity: Warning,
	Cause:    "Clang does not know this CUDA release. It warns and asks for an old PTX level, and the newer headers may not compile.",
	Symptoms: []string{"is newer than the latest"},
	Fix:      "Use a newer clang or an older CUDA.",
	check: func(s *Survey) []*Finding {
		return s.eachClangWithCUDA(func(clang consumer.Answer) *Finding {
			cuda, newest := tool.CUDAHeaderVersion(s.View, clang.Root+"/include"), tool.ReleaseOf(clang.Version).NewestCUDA
			if cuda.Compare(newest) <= 0 || clang.Version.Major() > tool.NewestClang {
				return nil
			}
			return found("CUDA %s is newer than %s, the last that clang %d knows", cuda, newest, clang.Version.Major()).at(clang.Tool)
		})
	},
}
