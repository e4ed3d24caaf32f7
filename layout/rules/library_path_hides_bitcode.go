package rules

import (
	"path"
	"slices"

	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var libraryPathHidesBitcode = &Rule{
	Name:     "library-path-hides-bitcode",
	Severity: Warning,
	Cause:    "With LIBRARY_PATH set, the clang of ROCm 5.7 and 6.0 no longer looks in its own folder for the OpenMP device runtime.",
	Symptoms: []string{"no library 'libomptarget-amdgpu"},
	Fix:      "Add that clang's lib folder to LIBRARY_PATH.",
	check: func(s *Survey) []*Finding {
		return s.each(toolkit.ROCm, func(t *toolkit.Toolkit) *Finding {
			dir := path.Dir(t.Dir(toolkit.Clang)) + "/lib"
			dirs := s.PathList("LIBRARY_PATH")
			if !t.Has(toolkit.Clang) || t.Flavor != toolkit.AMD || !t.Version.AtLeast(5, 7) || t.Version.AtLeast(6, 1) || len(dirs) == 0 ||
				slices.ContainsFunc(dirs, func(entry string) bool { return s.Same(entry, dir) }) {
				return nil
			}
			return found("LIBRARY_PATH hides the OpenMP bitcode in %s", dir).at(dir).try(repair.Prepend("LIBRARY_PATH", dir))
		})
	},
}
