package rules

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

var runtimeNotOnLoaderPath = &Rule{
	Name:     "runtime-not-on-loader-path",
	Severity: Error,
	Cause: "A toolkit's runtime library is on no path that the loader searches. Programs link and then do not start, and " +
		"LLVM's plugin, which opens the unversioned libhsa-runtime64.so, sees no GPU.",
	Symptoms: []string{"cannot open shared object file", "Unable to load library"},
	Fix:      "Put its folder in LD_LIBRARY_PATH, or in /etc/ld.so.conf.d and run ldconfig.",
	Setup:    true,
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Cause != consumer.NotOnLoaderPath {
			return nil
		}
		f := found("the loader does not find %s", fault.Subject)
		site := s.Sites[fault.Kind]
		if site == nil {
			return s.lead(fault.Kind, f)
		}
		for _, part := range []toolkit.Part{toolkit.Cudart, toolkit.HIPRuntime, toolkit.HSARuntime} {
			if stem, _, _ := strings.Cut(fault.Subject, ".so"); strings.HasPrefix(path.Base(site.Toolkit.Parts[part]), stem) {
				f.at(site.Toolkit.Dir(part)).try(site.InnerLinks()...).try(repair.Prepend("LD_LIBRARY_PATH", site.Toolkit.Dir(part)))
			}
		}
		return f
	},
	check: func(s *Survey) []*Finding {
		var findings []*Finding
		for _, kind := range []toolkit.Kind{toolkit.CUDA, toolkit.ROCm} {
			t := s.Targets[kind].Toolkit
			if name, dir := RuntimeLibrary(s.View, t); name != "" && !slices.Contains(s.Settings.MustLoad, name) && tool.NewLoader(s.View).Open(name, "") == "" {
				findings = append(findings, found("a program with no rpath will not find %s", name).of(kind).at(dir).only(Note).try(repair.Prepend("LD_LIBRARY_PATH", dir)))
			}
		}
		return findings
	},
}

// RuntimeLibrary is the name by which programs ask the loader for a toolkit's runtime, and the folder that it is in.
// The name is "" for no toolkit, and for one whose programs carry their own library path.
func RuntimeLibrary(v view.View, t *toolkit.Toolkit) (name, dir string) {
	if t == nil || t.FindsItsOwnLibraries() {
		return "", ""
	}
	file := cmp.Or(t.Parts[toolkit.Cudart], t.Parts[toolkit.HIPRuntime], t.Parts[toolkit.HSARuntime])
	facts, _ := v.Binary(file)
	return facts.Soname, path.Dir(file)
}
