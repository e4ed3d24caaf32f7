package rules

import (
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var offloadRuntimeMissing = &Rule{
	Name:     "offload-runtime-missing",
	Severity: Warning,
	Cause: "LLVM builds cleanly without offload: from 19 with only openmp among the runtimes, from 22 without the per-GPU " +
		"targets, and in old releases without libelf.",
	Symptoms: []string{"no library 'libomptarget-", "cannot find -lomptarget", "Not building CUDA offloading plugin"},
	Fix:      "Build the runtimes with gpuroot build.",
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.LLVM, func(t *toolkit.Toolkit) *Finding {
			var lacks string
			switch {
			case !t.Has(toolkit.LibOMP) || t.IsFork() || t.Root == "/usr":
				return nil
			case !t.Has(toolkit.LibOMPTarget):
				lacks = "libomptarget"
			case s.has(toolkit.CUDA) && !t.Version.AtLeast(19) && len(s.Match(t.Dir(toolkit.LibOMPTarget), "libomptarget.rtl.cuda*")) == 0:
				lacks = "CUDA plugin"
			case !t.Has(toolkit.NVPTXRuntime) && !t.Has(toolkit.AMDGPURuntime):
				lacks = "device runtime"
			default:
				return nil
			}
			f := found("%s has OpenMP but no %s, so it cannot offload", t, lacks).at(t.Root)
			if t.Flavor != toolkit.Upstream {
				f.only(Note) // a distribution packages offload apart
			}
			return f
		})
	},
}
