package rules

import (
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var thrustMoved = &Rule{
	Name:     "thrust-moved",
	Severity: Note,
	Cause: "CUDA 13 moved Thrust, CUB and libcu++ to include/cccl. nvcc looks there; the host compiler does not. That is the " +
		"stock layout.",
	Symptoms: []string{"thrust/sort.h: No such file or directory", "thrust/device_vector.h: No such file or directory"},
	Fix:      "Use find_package(CCCL), or add include/cccl to the include path.",
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.CUDA, func(t *toolkit.Toolkit) *Finding {
			headers := t.Dir(toolkit.CUDAHeaders)
			if !s.IsDir(headers+"/cccl/thrust") || s.Exists(headers+"/thrust") {
				return nil
			}
			return found("Thrust and CUB are in include/cccl, where only nvcc looks").at(headers + "/cccl").try(repair.Prepend("CPLUS_INCLUDE_PATH", headers+"/cccl"))
		})
	},
}
