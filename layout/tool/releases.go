package tool

import (
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
)

// ClangRelease is what changes from one clang to the next. A new release is one more row.
type ClangRelease struct {
	Major        int
	NewestCUDA   version.Version // the newest that it knows; a newer one gets a warning and an old PTX level
	NewestUbuntu version.Version
	NewestDebian int
	CodeObject   int      // the AMDGPU code object version for which the driver looks up a library
	DeviceLibs   []string // the generic ROCm device libraries that must all be there
	Adds, Drops  string   // architectures, relative to the row before
}

func deviceLibs(single string, switches ...string) []string {
	names := strings.Fields(single)
	for _, name := range switches {
		names = append(names, "oclc_"+name+"_on", "oclc_"+name+"_off")
	}
	return names
}

var (
	deviceLibs15 = deviceLibs("ocml ockl opencl hip", "wavefrontsize64", "finite_only", "unsafe_math", "correctly_rounded_sqrt", "daz_opt")
	deviceLibs21 = deviceLibs("ocml ockl opencl", "wavefrontsize64", "finite_only", "unsafe_math", "correctly_rounded_sqrt", "daz_opt")
	deviceLibs22 = deviceLibs("ocml ockl opencl", "wavefrontsize64", "finite_only", "unsafe_math", "correctly_rounded_sqrt")
	deviceLibs23 = deviceLibs("ocml ockl opencl", "wavefrontsize64")
)

type ver = version.Version

var clangReleases = []ClangRelease{
	{15, ver{11, 5}, ver{22, 10}, 12, 4, deviceLibs15, "sm_35 sm_37 sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 sm_72 sm_75 sm_80 sm_86 " +
		"gfx600 gfx601 gfx602 gfx700 gfx701 gfx702 gfx703 gfx704 gfx705 gfx801 gfx802 gfx803 gfx805 gfx810 gfx900 gfx902 gfx904 gfx906 " +
		"gfx908 gfx909 gfx90a gfx90c gfx940 gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 " +
		"gfx1100 gfx1101 gfx1102 gfx1103", ""},
	{16, ver{11, 8}, ver{23, 4}, 13, 4, deviceLibs15, "sm_87 sm_89 sm_90", ""},
	{17, ver{12, 1}, ver{23, 10}, 13, 4, deviceLibs15, "gfx941 gfx942 gfx1150 gfx1151", ""},
	{18, ver{12, 3}, ver{24, 4}, 13, 4, deviceLibs15, "sm_90a gfx1200 gfx1201", ""},
	{19, ver{12, 5}, ver{24, 10}, 13, 4, deviceLibs15, "gfx1152 gfx9-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic", ""},
	{20, ver{12, 8}, ver{25, 4}, 13, 5, deviceLibs15, "sm_100 sm_100a sm_101 sm_101a sm_120 sm_120a gfx950 gfx1153 gfx9-4-generic", ""},
	{21, ver{12, 8}, ver{25, 10}, 15, 6, deviceLibs21, "gfx1250", "gfx940 gfx941"},
	{22, ver{12, 9}, ver{26, 4}, 15, 6, deviceLibs22, "sm_88 sm_103 sm_103a sm_110 sm_110a sm_121 sm_121a gfx1251", ""},
	{23, ver{13, 2}, ver{26, 10}, 15, 6, deviceLibs23, "sm_100f gfx1154 gfx1170 gfx1310", ""},
}

// NewestClang is the last release that has a row.
var NewestClang = clangReleases[len(clangReleases)-1].Major

// ReleaseOf returns the row for a clang version, or the nearest one.
func ReleaseOf(clang version.Version) ClangRelease {
	return clangReleases[min(max(clang.Major()-clangReleases[0].Major, 0), len(clangReleases)-1)]
}

// Architectures lists the GPUs that a clang release compiles for.
func (r ClangRelease) Architectures() []Arch {
	var known []Arch
	for _, row := range clangReleases[:r.Major-clangReleases[0].Major+1] {
		known = slices.DeleteFunc(known, func(a Arch) bool { return slices.Contains(strings.Fields(row.Drops), string(a)) })
		for name := range strings.FieldsSeq(row.Adds) {
			known = append(known, Arch(name))
		}
	}
	return known
}
