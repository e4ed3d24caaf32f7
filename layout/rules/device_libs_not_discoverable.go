package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var deviceLibsNotFound = &Rule{
	Name:     "device-libs-not-discoverable",
	Severity: Error,
	Cause:    "ROCm's device bitcode is there, but not in amdgcn/bitcode under any root that clang tries.",
	Symptoms: []string{"cannot find ROCm device library"},
	Fix:      "Link amdgcn/bitcode under the root, or set HIP_DEVICE_LIB_PATH.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.NotFound || fault.Subject != string(toolkit.DeviceLibs) {
			return nil
		}
		return s.lead(toolkit.ROCm, found("the device libraries of %s are not where clang looks", s.target(toolkit.ROCm)))
	},
}
