package rules

import (
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var libraryNamesMissing = &Rule{
	Name:     "library-names-missing",
	Severity: Warning,
	Cause: "A toolkit that has nvcc lacks lib64 or the unversioned libcudart.so, as pip's does. Link lines written for " +
		"NVIDIA's layout fail.",
	Symptoms: []string{"cannot find -lcudart"},
	Fix:      "Add lib64 -> lib and libcudart.so.",
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.CUDA, func(t *toolkit.Toolkit) *Finding {
			if !t.Has(toolkit.Nvcc, toolkit.Cudart) || t.Dir(toolkit.Cudart) != t.Root+"/lib" || t.Flavor == toolkit.Nix || s.Exists(t.Root+"/lib64/libcudart.so") {
				return nil
			}
			f := found("%s has no lib64/libcudart.so", t).at(t.Root)
			if site := s.Sites[toolkit.CUDA]; site != nil && site.Toolkit == t {
				f.try(site.InnerLinks()...)
			}
			return f
		})
	},
}
