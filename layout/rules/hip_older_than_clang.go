package rules

import "github.com/gpuroot/gpuroot/layout/consumer"

var hipOlderThanClang = &Rule{
	Name:     "hip-older-than-clang",
	Severity: Error,
	Cause:    "HIP's headers before 7.0 use a macro that upstream clang dropped in 22.",
	Symptoms: []string{"use of undeclared identifier '__AMDGCN_WAVEFRONT_SIZE'"},
	Fix:      "Compile with the clang that came with this HIP, or with one before 22.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.HIPHeadersTooOld {
			return nil
		}
		return s.lead(fault.Kind, found("%s", fault.Message).at(fault.Subject)).advise("install a clang before 22")
	},
}
