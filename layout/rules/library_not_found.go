package rules

import (
	"path"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var libraryNotFound = &Rule{
	Name:     "library-not-found",
	Severity: Error,
	Cause:    "A toolkit's program or library needs a shared library that the loader cannot find.",
	Symptoms: []string{"error while loading shared libraries", "=> not found", "not found (try using -rpath"},
	Fix:      "Put its folder on the loader's path, or install it. A link to another version of it would cross an ABI.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.Unloadable {
			return nil
		}
		f := found("%s", fault.Message).at(fault.Path)
		dirs := []string{path.Dir(s.Real(fault.Path))}
		for _, t := range s.Inventory.Toolkits {
			dirs = append(dirs, t.Root+"/lib", t.Root+"/lib64", t.Dir(toolkit.HSARuntime), t.Dir(toolkit.Comgr))
		}
		for _, dir := range dirs {
			if s.IsFile(dir + "/" + fault.Subject) {
				return f.try(repair.Prepend("LD_LIBRARY_PATH", dir))
			}
		}
		return f.advise("install the package that has %s", fault.Subject)
	},
}
