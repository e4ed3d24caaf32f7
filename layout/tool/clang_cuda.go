package tool

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// FindCUDA models the driver's search for a CUDA installation.
func (c Clang) FindCUDA() Search {
	var search Search
	candidates := []string{LastOption(c.Args, "--cuda-path")}
	if candidates[0] != "" {
		search.Steered = "--cuda-path"
		c.v.Note("--cuda-path=%s is the only candidate", candidates[0])
	} else {
		candidates = c.cudaCandidates()
	}
	for _, root := range candidates {
		lacks := CUDARootLacks(c.v, root)
		if lacks == "" && !c.Version.AtLeast(16) && c.v.First(root+"/lib64", root+"/lib") == "" {
			lacks = "lib64"
		}
		switch {
		case lacks == "":
			c.v.Note("%s: accepted", root)
			search.Root = root
			return search
		case lacks != root:
			c.v.Note("%s: no %s", root, lacks)
			search.Rejected, search.Lacks = root, lacks
		case !strings.HasPrefix(root, "/usr/local/cuda-"):
			c.v.Note("%s: absent", root)
		}
	}
	return search
}

func (c Clang) cudaCandidates() []string {
	var candidates []string
	if !slices.Contains(c.Args, "--cuda-path-ignore-env") {
		if ptxas := c.v.Real(c.v.Which("ptxas")); ptxas == "" {
			c.v.Note("no ptxas on PATH")
		} else if path.Base(path.Dir(ptxas)) == "bin" {
			c.v.Note("ptxas on PATH is %s", ptxas)
			candidates = append(candidates, path.Dir(path.Dir(ptxas)))
		}
	}
	candidates = append(candidates, "/usr/local/cuda", "/usr/local/cuda-8.0", "/usr/local/cuda-7.5", "/usr/local/cuda-7.0")
	if c.v.Exists("/usr/lib/cuda") && c.knowsDistro(false) {
		candidates = append(candidates, "/usr/lib/cuda")
	}
	return candidates
}

// CUDARootLacks names the first thing that keeps clang from taking root for a CUDA installation, or returns "".
func CUDARootLacks(v view.View, root string) string {
	if !v.Exists(root) {
		return root
	}
	for _, part := range []string{"bin", "include", "nvvm/libdevice"} {
		if !v.Exists(root + "/" + part) {
			return part
		}
	}
	if v.Exists(root + "/nvvm/libdevice/libdevice.10.bc") {
		return ""
	}
	if !CUDAHeaderVersion(v, root+"/include").AtLeast(9) && len(v.Match(root+"/nvvm/libdevice", "libdevice.*.bc")) > 0 {
		return ""
	}
	return "nvvm/libdevice/libdevice.10.bc"
}

var cudaVersionDefine = regexp.MustCompile(`CUDA_VERSION\s+(\d{1,6})`)

// CUDAHeaderVersion reads the version in a folder's cuda.h, as clang does.
func CUDAHeaderVersion(v view.View, includeDir string) version.Version {
	m := cudaVersionDefine.FindStringSubmatch(v.Text(includeDir + "/cuda.h"))
	if m == nil {
		return nil
	}
	number, _ := strconv.Atoi(m[1]) // six digits at most
	return version.Version{number / 1000, number % 1000 / 10}
}

// knowsDistro reports whether clang takes the system for Debian or Ubuntu, or, if redHat is set, for Debian or Red Hat.
func (c Clang) knowsDistro(redHat bool) bool {
	id := c.v.Setting("/etc/os-release", "ID")
	if redHat && (id == "fedora" || c.v.Exists("/etc/redhat-release")) {
		return true
	}
	packaged := strings.HasPrefix(c.Binary, "/usr/lib/llvm-") // a distribution teaches its own clang its name
	release := ReleaseOf(c.Version)
	if codename := c.v.Setting("/etc/lsb-release", "DISTRIB_CODENAME"); id == "ubuntu" && codename != "" {
		return !redHat && (packaged || version.Find(c.v.Setting("/etc/os-release", "VERSION_ID")).Compare(release.NewestUbuntu) <= 0)
	}
	debian := strings.TrimSpace(c.v.Text("/etc/debian_version"))
	return debian != "" && (packaged || version.Find(debian).Major() <= release.NewestDebian)
}
