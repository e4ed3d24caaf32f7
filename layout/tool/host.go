package tool

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// HostCompiler is a GCC or clang that compiles C++ for the host.
type HostCompiler struct {
	Path    string
	IsClang bool
	Version version.Version // nil where it cannot be told
}

var versionSuffix = regexp.MustCompile(`-(\d+(\.\d+)*)$`)

// IdentifyHost tells what compiler a program is. It reports false if it cannot compile C++.
func IdentifyHost(v view.View, name string) (HostCompiler, bool) {
	command, runs := Follow(v, name)
	if !runs {
		return HostCompiler{}, false
	}
	resolved := v.Real(command.Path)
	if clang, ok := ClangAt(v, resolved); ok {
		return HostCompiler{Path: name, IsClang: true, Version: clang.Version}, true
	}
	if base := versionSuffix.ReplaceAllString(path.Base(resolved), ""); !strings.HasSuffix(base, "gcc") && !strings.HasSuffix(base, "++") {
		return HostCompiler{Path: name}, true
	}
	wanted := version.Find(versionSuffix.FindString(resolved))
	var best version.Version
	prefix := path.Dir(path.Dir(resolved))
	for _, dir := range []string{"lib", "libexec", "lib64"} {
		for _, backEnd := range v.Glob(path.Join(prefix, dir, "gcc/*/*/cc1plus")) {
			if have := version.Find(path.Base(path.Dir(backEnd))); have.Within(wanted) && have.Compare(best) > 0 {
				best = have
			}
		}
	}
	if best == nil && prefix != "/usr" {
		return HostCompiler{Path: name, Version: wanted}, true // a site's GCC may keep its parts anywhere
	}
	return HostCompiler{Path: name, Version: best}, best != nil
}

// GCCInstall is a GCC folder that clang could take its C++ library from.
type GCCInstall struct {
	Dir     string
	Version version.Version
	Headers bool
}

// GCCInstalls lists the system's GCC folders, newest first. Clang takes the first, with or without its headers.
func GCCInstalls(v view.View) []GCCInstall {
	var installs []GCCInstall
	for _, lib := range []string{"/usr/lib", "/usr/lib64"} {
		for _, marker := range v.Glob(lib + "/gcc/" + v.Processor().Machine + "-*/*/crtbegin.o") {
			dir := path.Dir(marker)
			installs = append(installs, GCCInstall{
				Dir: dir, Version: version.Find(path.Base(dir)),
				Headers: v.First("/usr/include/c++/"+path.Base(dir)+"/cmath", dir+"/include/g++-v"+version.Find(path.Base(dir)).Cut(1).String()) != "",
			})
		}
	}
	slices.SortStableFunc(installs, func(a, b GCCInstall) int { return b.Version.Compare(a.Version) })
	return installs
}
