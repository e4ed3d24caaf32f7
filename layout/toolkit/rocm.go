package toolkit

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

var (
	versionInName = regexp.MustCompile(`/(?:aomp_|rocm-|core-|hip-|hsa-rocr-dev-)(\d+\.[\d.]*\d)[^/]*$`)
	debianROCm    = regexp.MustCompile(`^(libamdhip64|libhsa-runtime64)`)
)

func isAOMP(v view.View, root string) bool {
	return strings.HasPrefix(path.Base(root), "aomp") || v.Exists(root+"/bin/aompversion")
}

func describeROCm(v view.View, t *Toolkit, clangs []*Toolkit) {
	t.Flavor = cmp.Or(packagerOf(v, t.Root), AMD)
	if t.Flavor == AMD && isAOMP(v, t.Root) {
		t.Flavor = AOMP
	} else if t.Flavor == AMD && (strings.HasPrefix(path.Base(t.Root), "core-") || v.First(t.Root+"/share/therock", t.Root+"/lib/rocm_sysdeps") != "") {
		t.Flavor = TheRock
	}
	for _, prefix := range []string{t.Root, t.Root + "/hip"} {
		for _, file := range []string{prefix + "/share/hip/version", prefix + "/bin/.hipVersion"} {
			if !t.Has(HIPVersionFile) && tool.HIPVersion(v, file) != nil {
				t.Parts[HIPVersionFile] = v.Real(file)
				t.files = append(t.files, v.Real(file))
			}
		}
	}
	t.Version = rocmVersion(v, t)
	for _, clang := range clangs {
		if t.ships(clang) {
			t.Parts[Clang] = clang.Parts[Clang]
			if clang.Flavor = AMD; t.Flavor == AOMP {
				clang.Flavor = AOMP
			}
		}
	}
}

// ships reports whether a clang came with this ROCm. A shared prefix such as /usr holds the distribution's own too.
func (t *Toolkit) ships(clang *Toolkit) bool {
	if t.Root == "/usr" || t.Root == "/usr/local" || t.Flavor == Conda {
		return view.Under(clang.Root, t.Root+"/lib64/rocm") || view.Under(clang.Root, t.Root+"/lib/rocm")
	}
	mine, theirs := spackPackage.FindStringSubmatch(t.Root), spackPackage.FindStringSubmatch(clang.Root)
	return view.Under(clang.Root, t.Root) || mine != nil && theirs != nil && mine[1] == theirs[1] && mine[3] == theirs[3]
}

// rocmVersion falls back on HIP's version, whose first two fields are ROCm's.
func rocmVersion(v view.View, t *Toolkit) version.Version {
	text := v.Text(t.Root + "/.info/version")
	if m := versionInName.FindStringSubmatch(t.Root); m != nil && (text == "" || t.Flavor == AOMP) {
		text = m[1]
	}
	if text == "" && t.Root == "/usr" {
		text = PackageVersion(v, debianROCm)
	}
	if found := version.Find(text); found != nil {
		return found.Cut(3)
	}
	return tool.HIPVersion(v, t.Parts[HIPVersionFile])
}
