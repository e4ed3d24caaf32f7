package recipes

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/gpuroot/gpuroot/layout/version"
)

// Release is how one LLVM builds its offload runtimes. A new release is one more row.
type Release struct {
	Major    int
	Ref      string   // upstream's last tag of the release
	Runtimes []string // for the host; offload has its own folder from 19

	// DevicePerTriple is set where the device runtime has a sub-build for each GPU triple, and is otherwise silently left out.
	DevicePerTriple bool
	// DevicePerArch is set where the device runtime is built for each architecture that is named.
	DevicePerArch bool
	// PluginList is set where plugins are chosen by a list and built into libomptarget; before, each had switches and a file.
	PluginList bool
	// LegacyCUDARoot is set where the tests take --cuda-path from CUDA_TOOLKIT_ROOT_DIR, which nothing sets.
	LegacyCUDARoot bool

	AMDTriple string
	MinCMake  version.Version
	MinPython version.Version
}

const (
	nvptxTriple = "nvptx64-nvidia-cuda"
	amdgcn      = "amdgcn-amd-amdhsa"
	mainRef     = "main"
)

var (
	openmpAlone = []string{"openmp"}
	withOffload = []string{"openmp", "offload"}
	cmake320    = version.Version{3, 20}
	python36    = version.Version{3, 6}
	python38    = version.Version{3, 8}
)

// Releases lists the known releases, and last of all main.
var Releases = []Release{
	{Major: 17, Ref: "llvmorg-17.0.6", Runtimes: openmpAlone, DevicePerArch: true, LegacyCUDARoot: true, AMDTriple: amdgcn, MinCMake: cmake320, MinPython: python36},
	{Major: 18, Ref: "llvmorg-18.1.8", Runtimes: openmpAlone, DevicePerArch: true, LegacyCUDARoot: true, AMDTriple: amdgcn, MinCMake: cmake320, MinPython: python36},
	{Major: 19, Ref: "llvmorg-19.1.7", Runtimes: withOffload, DevicePerArch: true, PluginList: true, AMDTriple: amdgcn, MinCMake: cmake320, MinPython: python38},
	{Major: 20, Ref: "llvmorg-20.1.8", Runtimes: withOffload, PluginList: true, AMDTriple: amdgcn, MinCMake: cmake320, MinPython: python38},
	{Major: 21, Ref: "llvmorg-21.1.8", Runtimes: withOffload, PluginList: true, AMDTriple: amdgcn, MinCMake: cmake320, MinPython: python38},
	{Major: 22, Ref: "llvmorg-22.1.8", Runtimes: withOffload, DevicePerTriple: true, PluginList: true, AMDTriple: amdgcn, MinCMake: cmake320, MinPython: python38},
	{Major: 24, Ref: mainRef, Runtimes: withOffload, DevicePerTriple: true, PluginList: true, AMDTriple: "amdgpu-amd-amdhsa", MinCMake: version.Version{3, 31}, MinPython: python38},
}

// releaseFor returns the row for a name, and a note if it is only the nearest one.
func releaseFor(name string) (release Release, note string, err error) {
	trunk := Releases[len(Releases)-1]
	newest := Releases[len(Releases)-2]
	switch name {
	case "":
		return newest, "", nil
	case mainRef:
		return trunk, "", nil
	}
	major, err := strconv.Atoi(name)
	if err != nil || major < Releases[0].Major {
		return release, "", refuse("--llvm %s: use a major version from %d on, or main", name, Releases[0].Major)
	}
	if i := slices.IndexFunc(Releases, func(r Release) bool { return r.Major == major }); i >= 0 {
		return Releases[i], "", nil
	}
	release, like := newest, strconv.Itoa(newest.Major)
	if major > trunk.Major {
		release, like = trunk, mainRef
	}
	release.Major, release.Ref = major, fmt.Sprintf("release/%d.x", major)
	return release, fmt.Sprintf("LLVM %d is newer than gpuroot knows; it is built as %s is.", major, like), nil
}
