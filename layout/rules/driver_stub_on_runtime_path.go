package rules

import (
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
)

var stubOnRuntimePath = &Rule{
	Name:     "driver-stub-on-runtime-path",
	Severity: Error,
	Cause: "A folder of driver stubs is on the loader's path. Programs link, then get the stub in place of the driver and " +
		"see no GPU.",
	Symptoms: []string{"CUDA driver is a stub library", "CUDA_ERROR_STUB_LIBRARY", "cudaErrorStubLibrary"},
	Fix:      "Keep stubs in LIBRARY_PATH only.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.StubLoaded {
			return nil
		}
		f := found("%s", fault.Message).at(fault.Subject)
		for _, dir := range s.PathList("LD_LIBRARY_PATH") {
			if strings.Contains(s.Real(dir)+"/", "/stubs/") {
				f.try(repair.Drop("LD_LIBRARY_PATH", dir))
			}
		}
		if len(f.Measures) == 0 {
			f.advise("remove %s, or its folder from /etc/ld.so.conf.d, and run ldconfig", fault.Subject)
		}
		return f
	},
}
