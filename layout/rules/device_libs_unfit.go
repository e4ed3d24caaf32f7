package rules

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var deviceLibsUnfit = &Rule{
	Name:     "device-libs-unfit",
	Severity: Error,
	Cause: "The device libraries that clang finds lack the GPU or the code object version that it asks for, or a newer LLVM " +
		"wrote them.",
	Symptoms: []string{"cannot find ROCm device library for", "Invalid record (Producer:", "Unknown attribute kind"},
	Fix:      "Use the clang that came with this ROCm, or a ROCm that fits the clang: 6.3 or later for clang 21 and later.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.DeviceLibsUnfit {
			return nil
		}
		f := found("%s: %s", fault.Path, fault.Message).at(fault.Subject)
		if s.Settings.Clang == nil && len(s.Inventory.Of(toolkit.LLVM)) == 0 {
			f.only(Note) // the clang is only assumed
		}
		return s.lead(toolkit.ROCm, f).advise("use a clang and a ROCm of about the same age")
	},
}
