package toolkit

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/view"
)

// marker is a file whose name and folder show a part of a toolkit.
type marker struct {
	kind   Kind
	part   Part
	folder string // how the file's folder must end
}

var markers = map[string]marker{
	"nvcc": {CUDA, Nvcc, "/bin"}, "ptxas": {CUDA, Ptxas, "/bin"}, "nvlink": {CUDA, Nvlink, "/bin"},
	"fatbinary": {CUDA, Fatbinary, "/bin"}, "cudafe++": {CUDA, Cudafe, "/bin"}, "cicc": {CUDA, Cicc, "/bin"},
	"libdevice.10.bc": {CUDA, Libdevice, ""}, "cuda_runtime.h": {CUDA, CUDAHeaders, ""}, "host_config.h": {CUDA, CRTHeaders, "/crt"},
	"curand_mtgp32_kernel.h": {CUDA, CurandHeader, ""}, "libcudart.so": {CUDA, Cudart, ""}, "libcudart_static.a": {CUDA, CudartStatic, ""},
	"libcudadevrt.a": {CUDA, Cudadevrt, ""}, "libcuda.so": {CUDA, DriverStub, ""},

	"libamdhip64.so": {ROCm, HIPRuntime, ""}, "hip_runtime.h": {ROCm, HIPHeaders, "/include/hip"},
	"libhsa-runtime64.so": {ROCm, HSARuntime, ""}, "hsa.h": {ROCm, HSAHeaders, "/include/hsa"}, "libamd_comgr.so": {ROCm, Comgr, ""},
	"ocml.bc": {ROCm, DeviceLibs, ""}, "ocml.amdgcn.bc": {ROCm, DeviceLibs, ""},
	"hipcc": {ROCm, Hipcc, "/bin"}, "hipconfig": {ROCm, Hipconfig, "/bin"}, "rocminfo": {ROCm, Rocminfo, "/bin"},
	"rocm_agent_enumerator": {ROCm, AgentEnumerator, "/bin"},
	"hip-config.cmake":      {ROCm, HIPPackage, "/hip"}, "hip-lang-config.cmake": {ROCm, HIPLangPackage, "/hip-lang"},
	"hsa-runtime64-config.cmake": {ROCm, HSAPackage, ""}, "amd_comgr-config.cmake": {ROCm, ComgrPackage, ""},
	"AMDDeviceLibsConfig.cmake": {ROCm, DeviceLibsPackage, ""},

	"clang": {LLVM, Clang, "/bin"},
}

// markerFor looks a file up by its name without a version: libcudart.so.12.9.79 as libcudart.so, clang-22 as clang.
func markerFor(file string) (marker, bool) {
	dir, name := path.Split(file)
	if at := strings.Index(name, ".so."); at > 0 {
		name = name[:at+3]
	} else if rest, ok := strings.CutPrefix(name, "clang-"); ok && strings.Trim(rest, "0123456789.") == "" {
		name = "clang"
	}
	m, ok := markers[name]
	return m, ok && strings.HasSuffix(dir, m.folder+"/")
}

// IsMarker reports whether a file's name and folder are those of a toolkit's part.
func IsMarker(file string) bool {
	_, ok := markerFor(file)
	return ok
}

// onlyForwards matches a package file that does no more than a link would.
var onlyForwards = regexp.MustCompile(`^include\(\[\[/.*\]\]\)\n(list\(.*\n)?$`)

// Discover finds the toolkits. What is not recorded leaves a version or part out; it raises no doubt on any consumer.
func Discover(system view.System) Inventory {
	v := view.New(system)
	var inv Inventory
	var files []string
	if system.Search == nil {
		files, inv.Unlisted = crawl(v, "/", anyDepth)
	} else {
		files, inv.Unlisted = probeKnownPlaces(v)
	}
	slices.Sort(files)

	groups := map[[2]string]*Toolkit{}
	for _, file := range slices.Compact(files) {
		m, _ := markerFor(file)
		if strings.HasSuffix(file, ".cmake") && onlyForwards.MatchString(view.New(system).Text(file)) {
			continue
		}
		if m.part == DeviceLibs {
			inv.Bitcode = append(inv.Bitcode, path.Dir(file))
		}
		if m.kind == LLVM {
			if t := llvmAt(v, file); t != nil {
				groups[[2]string{string(LLVM), t.Install.ResourceDir}] = t
			}
		} else if home, part, ok := place(v, m, file); ok {
			key := [2]string{string(m.kind), home.group}
			groups[key] = cmp.Or(groups[key], &Toolkit{Kind: m.kind, Parts: map[Part]string{}})
			groups[key].add(v, home, part, file)
		}
	}
	inv.Toolkits = slices.DeleteFunc(slices.Collect(maps.Values(groups)), func(t *Toolkit) bool { return !t.isSubstantial() })
	slices.SortFunc(inv.Toolkits, func(a, b *Toolkit) int {
		order := []Kind{CUDA, ROCm, LLVM}
		return cmp.Or(cmp.Compare(slices.Index(order, a.Kind), slices.Index(order, b.Kind)), cmp.Compare(a.Root, b.Root), a.Version.Compare(b.Version))
	})
	inv.describe(v)
	return inv
}

const anyDepth = 1 << 20

// crawl lists the marker files below dir.
func crawl(v view.View, dir string, depth int) (files, unlisted []string) {
	depth += strings.Count(v.Real(dir), "/")
	unlisted = v.Tree.Walk(dir, func(found tree.Found) bool {
		if found.Kind == tree.Dir {
			return !isSkipped(found) && (depth >= anyDepth || strings.Count(found.Path, "/") < depth)
		}
		if found.Kind == tree.File && IsMarker(found.Path) {
			files = append(files, found.Path)
		}
		return false
	})
	return files, unlisted
}

// isSkipped is true of the kernel's folders, and of package caches, which hold pieces that are not installed.
func isSkipped(dir tree.Found) bool {
	switch path.Base(dir.Path) {
	case "proc", "sys", "dev":
		return path.Dir(dir.Path) == "/"
	case "pkgs":
		_, err := dir.Child("urls.txt")
		_, errCache := dir.Child("cache")
		return err == nil || errCache == nil
	case ".cache":
		return true
	}
	return false
}

func (t *Toolkit) add(v view.View, h home, part Part, file string) {
	t.files = append(t.files, file)
	if t.Root == "" || h.leads {
		t.Root = h.root
	}
	if old := t.Parts[part]; old == "" || h.leads && !view.Under(old, h.root) || isBetter(v, part, file, old) {
		t.Parts[part] = file
	}
	v.Stat(file) // so that a snapshot holds it
}

// isBetter chooses between two files for one part: the program over its wrapper, and this processor's over another's.
func isBetter(v view.View, part Part, file, old string) bool {
	if part == Nvcc {
		return v.Exists(path.Dir(file) + "/nvcc.profile")
	}
	return slices.ContainsFunc(v.Processor().CUDATargets, func(target string) bool {
		return strings.Contains(file, "/targets/"+target+"/") && !strings.Contains(old, "/targets/"+target+"/")
	})
}

// isSubstantial tells a toolkit from a stray launcher, header or folder of bitcode.
func (t *Toolkit) isSubstantial() bool {
	return t.Has(Cudart) || t.Has(Nvcc, Ptxas) || t.Has(Nvcc, CUDAHeaders) || t.Has(Libdevice, CUDAHeaders) ||
		t.Has(HSARuntime) || t.Has(HIPRuntime) || t.Has(HIPHeaders, Hipcc) || t.Kind == LLVM
}

var versionedName = regexp.MustCompile(`/(cuda-\d+\.\d+|rocm-\d[\d.]*|aomp_\d[\d.-]*)$`)

func (inv *Inventory) describe(v view.View) {
	for _, t := range inv.Toolkits {
		switch t.Kind {
		case CUDA:
			describeCUDA(v, t)
		case ROCm:
			describeROCm(v, t, inv.Of(LLVM))
		case LLVM:
		}
		for _, part := range []Part{Nvcc, Cudart, HIPRuntime, HSARuntime, Clang} {
			if found, ok := v.Stat(t.Parts[part]); ok && t.Layer == 0 {
				t.Layer = found.Layer
			}
		}
	}
	for _, dir := range slices.Concat(v.Glob("/usr/local/cuda-*"), v.Glob("/opt/rocm-*"), v.Glob("/usr/lib/aomp_*")) {
		resolved := v.Real(dir)
		holds := func(t *Toolkit) bool { return view.Under(t.Root, resolved) }
		if versionedName.MatchString(dir) && v.IsDir(dir) && !slices.ContainsFunc(inv.Toolkits, holds) {
			inv.Leftovers = append(inv.Leftovers, dir)
		}
	}
}
