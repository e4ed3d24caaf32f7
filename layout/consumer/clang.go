package consumer

import (
	"cmp"
	"slices"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// assumedClang stands in where an image has no clang.
var assumedClang = version.Version{22}

// oldestClang is the oldest release that the model covers. 13 and 14, which AOMP ships, are taken to search as 15 does.
const oldestClang = 13

// forEachClang answers for every clang of the image, or for the version that the user named.
func forEachClang(start func() *run, consume func(*run, tool.Clang)) []Answer {
	var answers []Answer
	first := start()
	wanted := first.settings.Clang
	for _, llvm := range first.inventory.Of(toolkit.LLVM) {
		if wanted != nil && llvm.Version.Major() != wanted.Major() {
			continue
		}
		// clang and clang++ read different configuration files. The one that fares worse is reported.
		answer := withDriver(start(), llvm, "clang", consume)
		if answer.Works() {
			if other := withDriver(start(), llvm, "clang++", consume); other.Tool != "" && !other.Works() {
				answer = other
			}
		}
		answers = append(answers, answer)
	}
	if len(answers) > 0 {
		return answers
	}
	if wanted == nil {
		wanted = assumedClang
	}
	first.answer.Version, first.answer.Assumed = wanted, true
	consume(first, tool.AssumeClang(first.View, wanted))
	return []Answer{first.finish()}
}

func withDriver(r *run, llvm *toolkit.Toolkit, driver string, consume func(*run, tool.Clang)) Answer {
	r.answer.Tool, r.answer.Version, r.answer.Clang = DriverOf(r.View, llvm, driver), llvm.Version, llvm.Install.Binary
	if llvm.Version.Major() < oldestClang {
		r.Doubt("clang %s is older than %d, the oldest that is modelled", llvm.Version, oldestClang)
	}
	if clang, runs := tool.RunClang(r.View, r.answer.Tool); runs {
		for _, file := range clang.Configs {
			r.Note("read %s", file)
		}
		consume(r, clang)
	} else {
		r.Doubt("%s does not start clang", r.answer.Tool)
	}
	return r.finish()
}

// DriverOf is the name that a user would start an LLVM's "clang" or "clang++" by: the one on PATH, or else its own. It may be "".
func DriverOf(v view.View, llvm *toolkit.Toolkit, driver string) string {
	versioned := driver + "-" + llvm.Version.Cut(1).String()
	for _, name := range []string{v.Which(driver), v.Which(versioned), llvm.Install.Dir() + "/" + driver, llvm.Install.Dir() + "/" + versioned} {
		if clang, runs := tool.RunClang(view.New(v.System), name); runs && clang.ResourceDir == llvm.Install.ResourceDir {
			return name
		}
	}
	if driver == "clang" {
		return llvm.Install.Binary
	}
	return ""
}

func clangCUDA(r *run, clang tool.Clang) {
	search := clang.FindCUDA()
	if search.Root == "" {
		fault := Fault{Cause: NotFound, Subject: string(toolkit.Libdevice), Setting: r.envSetting(search.Steered)}
		if search.Lacks == "include" {
			fault.Subject = string(toolkit.CUDAHeaders)
		}
		r.fail(fault, "cannot find CUDA installation")
		return
	}
	r.answer.Root = search.Root
	header := r.headerFor(search.Root, "cuda_runtime.h", toolkit.CUDAHeaders, r.envSetting(search.Steered))
	r.use(search.Root+"/nvvm/libdevice/libdevice.10.bc", header)
}

// headerFor finds a header that clang will need but does not check for. It is a fault if the image has it only elsewhere.
func (r *run) headerFor(root, name string, part toolkit.Part, setting Setting) string {
	header := r.findHeader(name, root)
	if header == "" && slices.ContainsFunc(r.inventory.Toolkits, func(t *toolkit.Toolkit) bool { return t.Has(part) }) {
		r.failLater(Fault{Cause: PartLacking, Subject: string(part), Path: root, Setting: setting}, "clang takes %s, but will not find %s there", root, name)
	}
	return header
}

// findHeader looks where clang does: in the folders that it is given, under the toolkit's root, and in the system's.
func (r *run) findHeader(name, root string, includes ...string) string {
	candidates := slices.Concat(includes, []string{root + "/include", "/usr/local/include", "/usr/include"})
	for i := range candidates {
		candidates[i] += "/" + name
	}
	return r.First(candidates...)
}

func clangHIP(r *run, clang tool.Clang) {
	r.answer.Root = r.findHIP(clang)
}

func (r *run) findHIP(clang tool.Clang) string {
	search := clang.FindHIP()
	setting := r.envSetting(search.Steered)
	if search.Root == "" {
		r.fail(Fault{Cause: NotFound, Subject: string(toolkit.HIPVersionFile), Setting: setting}, "cannot find HIP runtime")
		return ""
	}
	r.use(r.headerFor(search.Root, "hip/hip_runtime.h", toolkit.HIPHeaders, setting))
	return search.Root
}

func clangDeviceLibs(r *run, clang tool.Clang) {
	r.findDeviceLibs(clang, AMDArchs(r.settings.Archs))
}

// DefaultAMDArch is the architecture that predictions and probes use where the user names none.
const DefaultAMDArch tool.Arch = "gfx90a"

// AMDArchs picks AMD's architectures from a list, or the default if it has none.
func AMDArchs(archs []tool.Arch) []tool.Arch {
	if amd := slices.DeleteFunc(slices.Clone(archs), tool.Arch.IsNVIDIA); len(amd) > 0 {
		return amd
	}
	return []tool.Arch{DefaultAMDArch}
}

// findDeviceLibs reports whether clang finds device libraries that it can use.
func (r *run) findDeviceLibs(clang tool.Clang, archs []tool.Arch) bool {
	before := len(r.answer.Faults)
	search := clang.FindDeviceLibs()
	unfit := Fault{Cause: DeviceLibsUnfit, Subject: r.Real(cmp.Or(search.Root, search.Rejected)), Path: clang.Binary}
	switch {
	case search.Root == "" && search.Rejected != "":
		r.fail(unfit, "cannot find ROCm device library: %s has no %s", search.Rejected, search.Lacks)
		return false
	case search.Root == "":
		r.fail(Fault{Cause: NotFound, Subject: string(toolkit.DeviceLibs), Path: clang.Binary, Setting: r.envSetting(search.Steered)}, "cannot find ROCm device library")
		return false
	}
	for _, arch := range archs {
		if clang.DeviceLib(search.Root, arch.ISALibrary()) == "" {
			r.fail(unfit, "cannot find ROCm device library for %s", arch)
		}
	}
	if abi := clang.ABILibrary(); abi != "" && clang.DeviceLib(search.Root, abi) == "" {
		r.fail(unfit, "cannot find ROCm device library for ABI version %d", tool.ReleaseOf(clang.Version).CodeObject)
	}
	ocml := clang.DeviceLib(search.Root, "ocml")
	r.use(ocml)
	facts, _ := view.New(r.System).Binary(ocml)
	if writer := version.Find(facts.Version); writer.Major() > clang.Version.Major() {
		r.failLater(unfit, "clang %d cannot read %s, which LLVM %d wrote", clang.Version.Major(), r.Real(ocml), writer.Major())
	}
	if r.answer.Name == ClangDeviceLibs {
		r.answer.Root = search.Root
	}
	return len(r.answer.Faults) == before
}
