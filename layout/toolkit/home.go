package toolkit

import (
	"path"
	"regexp"
	"strings"

	"github.com/gpuroot/gpuroot/layout/view"
)

// home is the install that a marker file belongs to.
type home struct {
	root  string
	group string // the same for every prefix of an install that is spread over several
	leads bool   // this prefix is the one to name the install by
}

var (
	cudaFolders = regexp.MustCompile(`(/targets/[^/]+)?(/bin|/nvvm/bin|(/nvvm)?/libdevice|/include(/crt)?|/compat(/lib[\w.]*)?|` +
		`/stubs/lib(64)?|/lib(64)?(/[\w]+-linux-gnu)?(/stubs)?)$`)
	rocmFolders = regexp.MustCompile(`(/bin|/include/\w+|/lib(64)?(/\w+-linux-gnu)?(/cmake/[^/]+)?|` +
		`(/lib(64)?(/\w+-linux-gnu)?|/share)?(/llvm)?(/lib(64)?(/clang/[^/]+(/lib(64)?)?)?)?/amdgcn/bitcode)$`)

	distroPrefix   = regexp.MustCompile(`^/usr/(lib(64)?/(cuda|nvidia-cuda-toolkit|llvm-\d+|rocm(/llvm)?)|share/cuda|include/cuda)$`)
	pythonPackages = regexp.MustCompile(`/(site|dist)-packages/`)
	cudaWheel      = regexp.MustCompile(`^(.*-packages/nvidia)/(cu\d+|[^/]+)$`)
	rocmWheel      = regexp.MustCompile(`^(.*-packages)/_rocm_sdk_(\w+)$`)
	nixPackage     = regexp.MustCompile(`^/nix/store/\w{32}-(?:cuda([\d.]+)-)?(cuda_\w+|libcu\w+|libnvvm)-(\d+\.\d+)`)
	spackPackage   = regexp.MustCompile(`^(.*)/(hip|hipcc|hsa-rocr-dev|llvm-amdgpu|comgr|rocm-device-libs|rocminfo)-([\d.]+)-\w{32}$`)
	rocmComponent  = regexp.MustCompile(`/(hip|hsa)$`)
)

// place works out which install a marker file belongs to. It reports false for a copy that an application bundles.
func place(v view.View, m marker, file string) (home, Part, bool) {
	dir, folders := path.Dir(file), rocmFolders
	if m.kind == CUDA {
		folders = cudaFolders
	}
	prefix := folders.ReplaceAllString(dir, "")
	if m.part == DriverStub && strings.Contains(dir, "/compat") {
		m.part = CompatDriver
	}
	switch {
	case m.part == DriverStub && !strings.Contains(dir, "/stubs"):
		return home{}, "", false
	case distroPrefix.MatchString(prefix), prefix == "":
		return home{root: "/usr", group: "/usr"}, m.part, true
	case prefix == dir:
		return home{}, "", false
	case pythonPackages.MatchString(prefix):
		h, ok := wheelHome(prefix)
		return h, m.part, ok
	}
	if g := nixPackage.FindStringSubmatch(prefix); g != nil {
		if g[1] == "" {
			g[1] = g[3]
		}
		return home{root: prefix, group: "nix " + g[1], leads: m.part == Nvcc}, m.part, true
	}
	if g := spackPackage.FindStringSubmatch(prefix); g != nil {
		return home{root: prefix, group: g[1] + " " + g[3], leads: g[2] == "hip"}, m.part, true
	}
	// Up to 5.1 ROCm gave each component a prefix of its own inside the root.
	if parent := path.Dir(prefix); m.kind == ROCm && rocmComponent.MatchString(prefix) &&
		(strings.HasPrefix(path.Base(parent), "rocm") || v.First(parent+"/.info", parent+"/amdgcn") != "") {
		prefix = parent
	}
	// Nsight and the samples carry private copies of the runtime.
	return home{root: prefix, group: prefix}, m.part, !strings.Contains(prefix, "/nsight") && !strings.Contains(prefix, "/REDIST/")
}

func wheelHome(prefix string) (home, bool) {
	if g := cudaWheel.FindStringSubmatch(prefix); g != nil {
		if strings.Trim(g[2], "0123456789") != "cu" {
			prefix = g[1] // before CUDA 13 each component has a folder of its own
		}
		return home{root: prefix, group: prefix}, true
	}
	if g := rocmWheel.FindStringSubmatch(prefix); g != nil {
		return home{root: prefix, group: g[1], leads: g[2] == "devel"}, true
	}
	return home{}, false
}

var spackPrefix = regexp.MustCompile(`-[a-z0-9]{32}$`)

// packagerOf recognises the package managers, whose marks are the same for every kind of toolkit.
func packagerOf(v view.View, root string) Flavor {
	switch {
	case pythonPackages.MatchString(root):
		return Pip
	case view.Under(root, "/nix/store"):
		return Nix
	case v.IsDir(root + "/conda-meta"):
		return Conda
	case spackPrefix.MatchString(root) || v.IsDir(root+"/.spack"):
		return Spack
	case v.IsDir(root + "/easybuild"):
		return EasyBuild
	case (root == "/opt/cuda" || root == "/opt/rocm" || root == "/usr") && v.Exists("/etc/arch-release"):
		return Arch
	case root != "/usr" && !distroPrefix.MatchString(root):
		return ""
	case v.Exists("/etc/debian_version") || v.IsDir("/usr/lib/nvidia-cuda-toolkit"):
		return Debian
	case v.Exists("/etc/fedora-release"):
		return Fedora
	}
	return Distro
}

// PackageVersion is the version of the first installed Debian package whose name matches, or "".
func PackageVersion(v view.View, name *regexp.Regexp) string {
	current := ""
	for line := range strings.Lines(v.Text("/var/lib/dpkg/status")) {
		if field, value, _ := strings.Cut(strings.TrimSpace(line), ": "); field == "Package" {
			current = value
		} else if field == "Version" && name.MatchString(current) {
			return value[strings.Index(value, ":")+1:]
		}
	}
	return ""
}
