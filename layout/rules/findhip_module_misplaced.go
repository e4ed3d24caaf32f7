package rules

import (
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var findHIPMisplaced = &Rule{
	Name:     "findhip-module-misplaced",
	Severity: Note,
	Cause: "ROCm 5.2 and 5.3 install FindHIP.cmake twice. The copy in lib/cmake/hip climbs to the wrong folder, and finds " +
		"HIP only if ROCM_PATH is set.",
	Symptoms: []string{"Could NOT find HIP", "Specify HIP_ROOT_DIR"},
	Fix:      "Set ROCM_PATH, or use find_package(hip CONFIG).",
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.ROCm, func(t *toolkit.Toolkit) *Finding {
			module := t.Root + "/lib/cmake/hip/FindHIP.cmake"
			if !t.Version.AtLeast(5, 2) || t.Version.AtLeast(5, 4) || !s.Exists(module) || s.Getenv("ROCM_PATH") != "" {
				return nil
			}
			return found("%s will not find HIP without ROCM_PATH", module).at(module).try(repair.SetTo("ROCM_PATH", t.Root))
		})
	},
}
