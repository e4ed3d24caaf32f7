package rules

import (
	"fmt"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/tool"
)

var hostCompilerTooNew = &Rule{
	Name:     "host-compiler-too-new",
	Severity: Error,
	Cause:    "The toolkit's host_config.h refuses a GCC or clang that is newer than it knows.",
	Symptoms: []string{"unsupported GNU version", "unsupported clang version", "gcc versions later than"},
	Fix:      "Name an older compiler in CUDAHOSTCXX, or install one.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.HostTooNew {
			return nil
		}
		newest := tool.NewestHost(s.Text(fault.Path), false)
		f := found("%s", fault.Message).at(fault.Subject, fault.Path)
		for major := newest; major > max(newest-10, 0); major-- {
			if older := s.Which(fmt.Sprint("g++-", major)); older != "" {
				return f.try(repair.SetTo("CUDAHOSTCXX", older))
			}
		}
		return f.advise("install g++-%d", newest)
	},
}
