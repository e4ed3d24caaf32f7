package repair

import (
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// hipCompiler picks the clang that belongs with this ROCm: its own, else the oldest that can read its device libraries,
// since HIP's headers age with them.
func (s *Site) hipCompiler() *toolkit.Toolkit {
	facts, _ := s.v.Binary(s.Toolkit.Parts[toolkit.DeviceLibs])
	var best *toolkit.Toolkit
	for _, llvm := range s.inventory.Of(toolkit.LLVM) {
		if llvm.Install.Binary == s.Toolkit.Parts[toolkit.Clang] {
			return llvm
		}
		fits := llvm.Version.Major() >= version.Find(facts.Version).Major() && !llvm.IsFork() && s.v.IsProgram(llvm.Install.Dir()+"/clang++")
		if fits && (best == nil || llvm.Version.Compare(best.Version) < 0) {
			best = llvm
		}
	}
	return best
}

var rocmPackages = []toolkit.Part{toolkit.HIPPackage, toolkit.HIPLangPackage, toolkit.HSAPackage, toolkit.ComgrPackage, toolkit.DeviceLibsPackage}

// mergedROCm lays a scattered ROCm out as AMD's packages do.
func (s *Site) mergedROCm(nested bool) []Step {
	t := s.Toolkit
	links := &linkSet{root: s.Root}
	if nested {
		s.nestHIP(links)
	}
	for _, part := range []toolkit.Part{toolkit.Hipcc, toolkit.Hipconfig, toolkit.Rocminfo, toolkit.AgentEnumerator} {
		links.add("bin/"+path.Base(t.Parts[part]), t.Parts[part])
	}
	links.add("bin/.hipVersion", t.Parts[toolkit.HIPVersionFile]) // the one name that every clang reads
	links.add("amdgcn/bitcode", s.inventory.DeviceLibsFor(s.Toolkit))
	if s.compiler != nil {
		links.add("llvm", s.compiler.Root)
	}
	if headers := t.Root + "/include"; !s.isShared(headers) && view.Under(t.Dir(toolkit.HIPHeaders), headers) && view.Under(t.Dir(toolkit.HSAHeaders), headers) {
		links.add("include", headers)
	}
	links.add("include/hip", t.Dir(toolkit.HIPHeaders))
	links.add("include/hsa", t.Dir(toolkit.HSAHeaders))
	for _, part := range rocmPackages {
		if t.Has(part) {
			s.addPackage(links, t.Dir(part))
		}
	}
	for _, part := range []toolkit.Part{toolkit.HIPRuntime, toolkit.HSARuntime, toolkit.Comgr} {
		if stem, _, ok := strings.Cut(path.Base(t.Parts[part]), ".so"); ok {
			links.addLibraries(s.v, "lib", t.Dir(part), stem+".so*")
		}
		// Loaded through a link, it looks for its neighbours beside that link.
		facts, _ := s.v.Binary(t.Parts[part])
		for _, name := range facts.Needed {
			if !s.isShared(t.Dir(part)) && !strings.Contains(name, "/") {
				links.add("lib/"+name, s.v.Real(t.Dir(part)+"/"+name))
			}
		}
	}
	return links.steps
}

// addPackage puts a CMake package in lib/cmake. One from lib64 or a multiarch folder would compute wrong paths through
// a link, so it gets files that load it where it is.
func (s *Site) addPackage(links *linkSet, dir string) {
	name := "lib/cmake/" + path.Base(dir)
	if strings.HasSuffix(dir, "/"+name) || strings.Contains(dir, "]]") {
		links.add(name, dir)
		return
	}
	for _, file := range s.v.Match(dir, "*[Cc]onfig*.cmake") {
		text := "include([[" + dir + "/" + file + "]])\n"
		if file == "hip-lang-config.cmake" { // CMake before 3.28 would otherwise put it ahead of the C++ headers
			text += "list(APPEND " + cmake.HIPImplicitIncludes + " /usr/include)\n"
		}
		links.claim(Step{Action: AddFile, Name: path.Join(links.root, name, file), Value: text})
	}
}

// nestHIP serves HIP's packages from before 5.2, which take the folder above their own prefix for the root.
// They resolve the links in their folder's path but not in their own names, so the folders are real and the files are links.
func (s *Site) nestHIP(links *linkSet) {
	t := s.Toolkit
	for _, part := range []toolkit.Part{toolkit.HIPPackage, toolkit.HIPLangPackage} {
		if !t.Has(part) {
			continue
		}
		dir := "lib/cmake/" + path.Base(t.Dir(part))
		for _, name := range s.v.Match(t.Dir(part), "*.cmake") {
			links.add("hip/"+dir+"/"+name, t.Dir(part)+"/"+name)
		}
		links.add(dir, s.Root+"/hip/"+dir)
	}
	links.add("hip/bin", s.Root+"/bin")
	links.add("hip/include", s.Root+"/include")
}

// PointAtPackage tells CMake where one of the toolkit's packages is, or does nothing if it has none of that name.
func (s *Site) PointAtPackage(name string) Measure {
	part := toolkit.Part("cmake-" + name)
	if !slices.Contains(rocmPackages, part) || !s.Toolkit.Has(part) {
		return Measure{}
	}
	if strings.Contains(name, "-") { // a shell drops such a variable
		return Prepend("CMAKE_PREFIX_PATH", s.Toolkit.Dir(part))
	}
	return SetTo(name+"_DIR", s.Toolkit.Dir(part))
}
