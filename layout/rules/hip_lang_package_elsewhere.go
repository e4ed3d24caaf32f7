package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var hipLangElsewhere = &Rule{
	Name:     "hip-lang-package-elsewhere",
	Severity: Error,
	Cause: "CMake loads hip-lang only from lib/cmake under the root that clang or hipconfig reports. Before 3.27 it does not " +
		"look in the multiarch folder, and some clangs report a root one level off.",
	Symptoms: []string{"does not contain the HIP runtime CMake package"},
	Fix:      "Give clang a root that has lib/cmake/hip-lang.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.HIPLangElsewhere {
			return nil
		}
		return s.lead(toolkit.ROCm, found("CMake takes %s for the ROCm root, and does not find hip-lang under it", fault.Subject))
	},
}
