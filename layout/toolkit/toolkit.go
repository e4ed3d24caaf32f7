// Package toolkit finds the CUDA, ROCm and LLVM installs of a system by their content, wherever they sit.
package toolkit

import (
	"path"
	"slices"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/version"
)

// Kind is the family of a toolkit.
type Kind string

// The kinds of toolkit.
const (
	CUDA Kind = "cuda"
	ROCm Kind = "rocm"
	LLVM Kind = "llvm"
)

// Title is the name that people write.
func (k Kind) Title() string {
	return map[Kind]string{CUDA: "CUDA", ROCm: "ROCm", LLVM: "LLVM"}[k]
}

// ConventionalRoot is where tools and makefiles expect a toolkit of this kind.
func (k Kind) ConventionalRoot() string {
	return map[Kind]string{CUDA: "/usr/local/cuda", ROCm: "/opt/rocm"}[k]
}

// Flavor is who packaged a toolkit, as far as its layout tells.
type Flavor string

// The flavors.
const (
	NVIDIA    Flavor = "nvidia"
	NGC       Flavor = "ngc"
	Jetson    Flavor = "jetson"
	HPCSDK    Flavor = "hpc-sdk"
	AMD       Flavor = "amd"
	TheRock   Flavor = "therock"
	AOMP      Flavor = "aomp"
	Debian    Flavor = "debian"
	Fedora    Flavor = "fedora"
	Arch      Flavor = "arch"
	Distro    Flavor = "distro"
	Conda     Flavor = "conda"
	Pip       Flavor = "pip"
	Spack     Flavor = "spack"
	Nix       Flavor = "nix"
	EasyBuild Flavor = "easybuild"
	Upstream  Flavor = "upstream"
)

// Part is one piece of a toolkit. Its value in [Toolkit.Parts] is the file that shows it to be there.
type Part string

// The parts of CUDA.
const (
	Nvcc         Part = "nvcc"
	Ptxas        Part = "ptxas"
	Nvlink       Part = "nvlink"
	Fatbinary    Part = "fatbinary"
	Cudafe       Part = "cudafe++"
	Cicc         Part = "cicc"
	Libdevice    Part = "libdevice"
	CUDAHeaders  Part = "headers"
	CRTHeaders   Part = "crt-headers"
	CurandHeader Part = "curand-header"
	Cudart       Part = "cudart"
	CudartStatic Part = "cudart-static"
	Cudadevrt    Part = "cudadevrt"
	DriverStub   Part = "driver-stub"
	CompatDriver Part = "compat-driver"
	MathLibs     Part = "math-libs"
)

// The parts of ROCm.
const (
	HIPRuntime        Part = "hip-runtime"
	HIPHeaders        Part = "hip-headers"
	HIPVersionFile    Part = "hip-version"
	HSARuntime        Part = "hsa-runtime"
	HSAHeaders        Part = "hsa-headers"
	Comgr             Part = "comgr"
	DeviceLibs        Part = "device-libs"
	Hipcc             Part = "hipcc"
	Hipconfig         Part = "hipconfig"
	AgentEnumerator   Part = "agent-enumerator"
	Rocminfo          Part = "rocminfo"
	HIPPackage        Part = "cmake-hip"
	HIPLangPackage    Part = "cmake-hip-lang"
	HSAPackage        Part = "cmake-hsa-runtime64"
	ComgrPackage      Part = "cmake-amd_comgr"
	DeviceLibsPackage Part = "cmake-AMDDeviceLibs"
)

// The parts of LLVM. A ROCm that has a clang of its own lists it too.
const (
	Clang          Part = "clang"
	LLD            Part = "lld"
	LinkerWrapper  Part = "linker-wrapper"
	NvlinkWrapper  Part = "nvlink-wrapper"
	OffloadBundler Part = "offload-bundler"
	LLVMPackage    Part = "cmake-llvm"
	LibOMP         Part = "libomp"
	LibOMPTarget   Part = "libomptarget"
	NVPTXRuntime   Part = "device-runtime-nvptx"
	AMDGPURuntime  Part = "device-runtime-amdgpu"
)

// Toolkit is one install.
type Toolkit struct {
	Kind    Kind            `json:"kind"`
	Flavor  Flavor          `json:"flavor"`
	Root    string          `json:"root"`
	Version version.Version `json:"version"`
	Layer   int             `json:"layer,omitempty"` // the layer that brought it, from 1
	Parts   map[Part]string `json:"parts"`

	// Install is set for an LLVM.
	Install tool.ClangInstall `json:"-"`

	files []string // every marker file, of which Parts names one for each part
}

// Has reports whether all the parts are there.
func (t *Toolkit) Has(parts ...Part) bool {
	return !slices.ContainsFunc(parts, func(part Part) bool { return t.Parts[part] == "" })
}

// Dir is the folder of a part, or "".
func (t *Toolkit) Dir(part Part) string {
	if !t.Has(part) {
		return ""
	}
	return path.Dir(t.Parts[part])
}

// Compiles reports whether it is a development kit, and not only the libraries that programs run with.
func (t *Toolkit) Compiles() bool {
	return t.Has(Nvcc) || t.Has(Libdevice, CUDAHeaders) || t.Has(HIPHeaders) || t.Has(HSAPackage)
}

// IsFork reports whether an LLVM is AMD's and not upstream's.
func (t *Toolkit) IsFork() bool { return t.Kind == LLVM && (t.Flavor == AMD || t.Flavor == AOMP) }

// FindsItsOwnLibraries reports whether programs built with this flavor carry their library path with them.
func (t *Toolkit) FindsItsOwnLibraries() bool {
	return slices.Contains([]Flavor{Conda, Pip, Spack, Nix, AOMP}, t.Flavor)
}

func (t *Toolkit) String() string {
	if t.Version == nil {
		return t.Kind.Title() + " at " + t.Root
	}
	return t.Kind.Title() + " " + t.Version.String() + " at " + t.Root
}

// Inventory is what discovery found.
type Inventory struct {
	Toolkits  []*Toolkit
	Leftovers []string // folders named like a toolkit that hold none
	Unlisted  []string // folders that could not be searched
	Bitcode   []string // every folder of ROCm device libraries
}

// Of lists the toolkits of one kind.
func (inv Inventory) Of(kind Kind) []*Toolkit {
	return slices.DeleteFunc(slices.Clone(inv.Toolkits), func(t *Toolkit) bool { return t.Kind != kind })
}

// Owner is the CUDA or ROCm toolkit that a link-free file belongs to, or nil.
func (inv Inventory) Owner(file string) *Toolkit {
	for _, t := range inv.Toolkits {
		if slices.Contains(t.files, file) {
			return t
		}
	}
	return nil
}

// KindFor is the kind of toolkit that serves an architecture.
func KindFor(arch tool.Arch) Kind {
	if arch.IsNVIDIA() {
		return CUDA
	}
	return ROCm
}

// DeviceLibsFor is a ROCm's folder of device libraries, or else the only one in an image with one ROCm, or "".
func (inv Inventory) DeviceLibsFor(t *Toolkit) string {
	if dir := t.Dir(DeviceLibs); dir != "" || len(inv.Bitcode) != 1 || len(inv.Of(ROCm)) > 1 {
		return dir
	}
	return inv.Bitcode[0]
}
