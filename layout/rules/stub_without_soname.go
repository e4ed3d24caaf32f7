package rules

import (
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var stubWithoutSoname = &Rule{
	Name:     "stub-without-soname",
	Severity: Note,
	Cause: "NVIDIA's stub has no libcuda.so.1 beside it, so with no driver a program cannot link against a library that " +
		"needs the driver. That is the stock layout.",
	Symptoms: []string{"libcuda.so.1, needed by"},
	Fix:      "Link with -Wl,--allow-shlib-undefined, or make that name in the build stage only.",
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.CUDA, func(t *toolkit.Toolkit) *Finding {
			if !t.Has(toolkit.DriverStub) || s.Exists(t.Dir(toolkit.DriverStub)+"/libcuda.so.1") {
				return nil
			}
			return found("the driver stub has no libcuda.so.1 beside it, as is usual").at(t.Parts[toolkit.DriverStub])
		})
	},
}
