package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
)

var toolkitShadowed = &Rule{
	Name:     "toolkit-shadowed",
	Severity: Error,
	Cause:    "A second, incomplete install comes first in a search, and the tool never goes on to the complete one.",
	Symptoms: []string{
		"Unable to find cuda_runtime.h",
		"Unable to find cudart library",
		"Could NOT find CUDA",
		"does not contain the HIP runtime CMake package",
	},
	Fix: "Put the complete toolkit first, or remove the other.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		root := map[consumer.Cause]string{consumer.PartLacking: fault.Path, consumer.RootRejected: fault.Subject, consumer.HIPLangElsewhere: fault.Subject}[fault.Cause]
		other, target := s.Inventory.At(s.View, fault.Kind, root), s.Targets[fault.Kind].Toolkit
		if other == nil || target == nil || other == target {
			return nil
		}
		return s.lead(fault.Kind, found("%s is found before %s, and does not work", other, target).at(other.Root))
	},
}
