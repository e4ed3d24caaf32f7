package rules

import (
	"strings"

	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var conventionalRootMissing = &Rule{
	Name:     "conventional-root-missing",
	Severity: Warning,
	Cause: "/usr/local/cuda or /opt/rocm is absent or dangles. Makefiles and scripts that assume it fail, even where CMake " +
		"and clang find the toolkit.",
	Symptoms: []string{
		"cuda_runtime.h: No such file or directory",
		"/opt/rocm/bin/hipcc: No such file or directory",
		"/usr/local/cuda/bin/nvcc: No such file or directory",
	},
	Fix: "Link it to the toolkit.",
	check: func(s *Survey) []*Finding {
		var findings []*Finding
		for _, kind := range []toolkit.Kind{toolkit.CUDA, toolkit.ROCm} {
			usual, site := kind.ConventionalRoot(), s.Sites[kind]
			if site == nil || s.Exists(usual) {
				continue
			}
			if link, dangles := s.Lstat(usual); dangles {
				findings = append(findings, found("%s dangles: it leads to %s", usual, link.Target).of(kind).at(usual).try(site.RootMeasure()))
			} else if strings.HasPrefix(site.Toolkit.Root, usual+"-") {
				findings = append(findings, found("there is %s but no %s", site.Toolkit.Root, usual).of(kind).at(usual).only(Note).try(site.RootMeasure()))
			}
		}
		return findings
	},
}
