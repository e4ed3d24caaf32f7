package recipes

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// tools is what has to be added to the base before anything can be built.
type tools struct {
	Distro    distro
	Packages  []string
	Downloads []download
	cmake     version.Version // the one that the build will run
}

// need is one thing that the build cannot do without.
type need struct {
	program, header  string // how to tell that it is there
	apt, dnf, zypper string
}

var (
	buildNeeds = []need{
		{program: "g++", apt: "g++", dnf: "gcc-c++", zypper: "gcc-c++"},
		{program: "ninja", apt: "ninja-build", dnf: "ninja-build", zypper: "ninja"},
		{header: "ffi.h", apt: "libffi-dev", dnf: "libffi-devel", zypper: "libffi-devel"},
		{header: "zlib.h", apt: "zlib1g-dev", dnf: "zlib-devel", zypper: "zlib-devel"},
		{header: "zstd.h", apt: "libzstd-dev", dnf: "libzstd-devel", zypper: "libzstd-devel"},
	}
	perlNeed   = need{program: "perl", apt: "perl", dnf: "perl", zypper: "perl"}
	cmakeNeed  = need{program: "cmake", apt: "cmake", dnf: "cmake", zypper: "cmake"}
	pythonNeed = need{program: "python3", apt: "python3", dnf: "python3", zypper: "python3"}
	ccacheNeed = need{program: "ccache", apt: "ccache", zypper: "ccache"} // Enterprise Linux has it only in EPEL
	ciNeeds    = []need{
		{program: "git", apt: "git", dnf: "git", zypper: "git"},
		{program: "useradd", apt: "passwd", dnf: "shadow-utils", zypper: "shadow"},
		{apt: "python3-psutil", dnf: "python3-psutil", zypper: "python3-psutil"}, // lit's time limits
		ccacheNeed,
	}
)

func (n need) met(v view.View) bool {
	switch {
	case n.header != "":
		return v.First("/usr/include/"+n.header, "/usr/include/"+v.Processor().Triplet+"/"+n.header) != ""
	case n.program != "":
		return v.Which(n.program) != ""
	}
	return len(v.Glob("/usr/lib*/python3*/*-packages/psutil")) > 0
}

func (d distro) packagesFor(v view.View, needs ...need) []string {
	var names []string
	for _, n := range needs {
		if name := map[manager]string{apt: n.apt, dnf: n.dnf, zypper: n.zypper, "": n.apt}[d.Manager]; name != "" && !n.met(v) {
			names = append(names, name)
		}
	}
	return names
}

// download is a pinned build of a tool that the distribution has only too old.
type download struct {
	Name, Why     string
	URL, Checksum string
}

var pinnedCMake = version.Version{3, 31, 8}

var downloads = map[string]struct {
	url       string // with the processor's name to fill in
	checksums map[string]string
}{
	"cmake": {"https://github.com/Kitware/CMake/releases/download/v3.31.8/cmake-3.31.8-linux-%s.tar.gz", map[string]string{
		"x86_64":  "630615d8e98ac33eba7fbe472626dff5c899c85af3c024585ae109166a6909d0",
		"aarch64": "609735983e3bdf24b6ab379d918458d64196fe72b98226f62dd5e9fe7b2997cc",
	}},
	"python3": {"https://github.com/astral-sh/python-build-standalone/releases/download/20230116/cpython-3.10.9+20230116-%s-unknown-linux-gnu-install_only.tar.gz", map[string]string{
		"x86_64":  "d196347aeb701a53fe2bb2b095abec38d27d0fa0443f8a1c2023a1bed6e18cdf",
		"aarch64": "2003750f40cd09d4bf7a850342613992f8d9454f03b3c067989911fb37e7a4d1",
	}},
}

func (r *Recipe) chooseTools() error {
	v := view.New(r.Base.System)
	t := &r.tools
	t.Distro = distroOf(v)
	needs := slices.Clone(buildNeeds)
	if r.Release.Major < 19 {
		needs = append(needs, perlNeed) // libomp's generators
	}
	_, installed := consumer.InstalledCMake(v)
	python := version.Find(strings.TrimPrefix(path.Base(v.Real(v.Which("python3"))), "python"))
	if t.cmake = r.CMake; t.cmake == nil {
		t.cmake = installed.Version
	}
	if !cmakeNeed.met(v) {
		t.cmake = t.Distro.cmake
	}
	if !pythonNeed.met(v) || len(python) < 2 {
		python = t.Distro.python
	}
	for _, tool := range []struct {
		need
		have, least version.Version
	}{{cmakeNeed, t.cmake, r.Release.MinCMake}, {pythonNeed, python, r.Release.MinPython}} {
		if tool.have == nil || tool.have.Compare(tool.least) >= 0 {
			needs = append(needs, tool.need)
			continue
		}
		pinned, machine := downloads[tool.program], v.Processor().Machine
		why := fmt.Sprintf("%s %s is older than %s, which LLVM %d needs", tool.program, tool.have, tool.least, r.Release.Major)
		if pinned.checksums[machine] == "" || r.Base.IsHost() {
			return refuse("%s; install a newer one first", why)
		}
		t.Downloads = append(t.Downloads, download{Name: tool.program, Why: why, URL: fmt.Sprintf(pinned.url, machine), Checksum: pinned.checksums[machine]})
		if tool.program == cmakeNeed.program {
			t.cmake = pinnedCMake
		}
	}
	t.Packages = t.Distro.packagesFor(v, needs...)
	if len(t.Packages) > 0 && t.Distro.Manager == "" && r.Base.IsImage() {
		return refuse("the base lacks %s, and gpuroot knows no package manager for %s; install them in the base", strings.Join(t.Packages, ", "), t.Distro.Name)
	}
	return nil
}

// withCcache adds ccache to the first step that installs anything. By itself it is not worth the network.
func (r *Recipe) withCcache() (tools, compiler []string) {
	tools, compiler = r.tools.Packages, r.compiler.Packages
	ccache := r.tools.Distro.packagesFor(r.repaired(), ccacheNeed)
	if len(tools) > 0 {
		return slices.Concat(tools, ccache), compiler
	}
	if len(compiler) > 0 {
		return tools, slices.Concat(compiler, ccache)
	}
	return nil, nil
}
