package tool

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// parentOf drops a path's last element as text, as LLVM does. It keeps "..".
func parentOf(name string) string {
	name = strings.TrimRight(name[:max(0, strings.LastIndex(name, "/"))], "/")
	return cmp.Or(name, "/")
}

// rocmCandidates is the list that both ROCm searches go through, and what replaced the usual list, if anything did.
func (c Clang) rocmCandidates() (roots []string, steered string) {
	if root := LastOption(c.Args, "--rocm-path"); root != "" {
		return []string{root}, "--rocm-path"
	}
	if root := c.v.Getenv("ROCM_PATH"); root != "" {
		return []string{root}, "ROCM_PATH"
	}
	roots = []string{
		c.deduceROCm(c.InstalledDir()), c.deduceROCm(c.Dir()),
		parentOf(c.InstalledDir()), c.Prefix(), c.ResourceDir, "/opt/rocm",
	}
	if versioned := c.v.Match("/opt", "rocm-*"); len(versioned) > 0 {
		roots = append(roots, "/opt/"+slices.MaxFunc(versioned, func(a, b string) int {
			return version.Find(strings.ReplaceAll(a[5:], "-", ".")).Compare(version.Find(strings.ReplaceAll(b[5:], "-", ".")))
		}))
	}
	if c.Version.AtLeast(17) || c.Version.AtLeast(16) && c.knowsDistro(true) {
		roots = append(roots, "/usr/local", "/usr")
	}
	if strings.HasPrefix(path.Base(c.Prefix()), "llvm-amdgpu-") && !c.Version.AtLeast(21) {
		c.v.Doubt("before 21, clang looks for Spack's packages beside %s in a way that is not modelled", c.Prefix())
	}
	return roots, ""
}

func (c Clang) deduceROCm(dir string) string {
	root := parentOf(dir)
	if path.Base(root) == "bin" {
		root = parentOf(root)
	}
	if name := path.Base(root); name == "llvm" || strings.HasPrefix(name, "aomp") {
		if root = parentOf(root); path.Base(root) == "lib" && c.Version.AtLeast(22) {
			root = parentOf(root)
		}
	}
	return root
}

// FindHIP models the driver's search for the HIP runtime. It looks only for a version file.
func (c Clang) FindHIP() Search {
	roots, steered := c.rocmCandidates()
	strict := steered == ""
	if root := LastOption(c.Args, "--hip-path"); root != "" {
		roots, steered, strict = []string{root}, "--hip-path", !c.Version.AtLeast(17)
	} else if root := c.v.Getenv("HIP_PATH"); root != "" && c.Version.AtLeast(17) {
		roots, steered, strict = []string{root}, "HIP_PATH", false
	}
	search := Search{Steered: steered}
	if steered != "" {
		c.v.Note("%s=%s is the only candidate", steered, roots[0])
	}
	for _, root := range roots {
		if !c.v.Exists(root) {
			c.v.Note("%s: absent", root)
			continue
		}
		if file := c.hipVersionFile(root); file != "" || !strict {
			c.v.Note("%s: accepted %s", root, cmp.Or(prefixed("for ", file), "unchecked"))
			search.Root, search.Versioned = root, file != ""
			return search
		}
		c.v.Note("%s: no HIP version file", root)
	}
	return search
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func (c Clang) hipVersionFile(root string) string {
	var files []string
	if c.Version.AtLeast(16) {
		files = append(files, root+"/share/hip/version")
	}
	if c.Version.AtLeast(17) && (root != "/usr/local" || !c.Version.AtLeast(19)) {
		files = append(files, strings.TrimSuffix(parentOf(root), "/")+"/share/hip/version")
	}
	for _, file := range append(files, root+"/bin/.hipVersion") {
		if HIPVersion(c.v, file) != nil {
			return file
		}
	}
	return ""
}

// HIPVersion reads HIP's version file, or returns nil.
func HIPVersion(v view.View, file string) version.Version {
	major, majorOK := version.Parse(v.Setting(file, "HIP_VERSION_MAJOR"))
	minor, minorOK := version.Parse(v.Setting(file, "HIP_VERSION_MINOR"))
	if !majorOK || !minorOK {
		return nil
	}
	return version.Version{major.Major(), minor.Major()}
}

// FindDeviceLibs models the driver's search for ROCm's device libraries. The root is the folder of bitcode.
func (c Clang) FindDeviceLibs() Search {
	var search Search
	var dirs []string
	if dir := LastOption(c.Args, "--rocm-device-lib-path", "--hip-device-lib-path"); dir != "" {
		dirs, search.Steered = []string{dir}, "--rocm-device-lib-path"
	} else if dir := c.v.Getenv("HIP_DEVICE_LIB_PATH"); dir != "" {
		dirs, search.Steered = []string{dir}, "HIP_DEVICE_LIB_PATH"
	} else {
		var roots []string
		roots, search.Steered = c.rocmCandidates()
		if c.Version.AtLeast(16) {
			roots = append([]string{c.ResourceDir + "/lib"}, roots...)
		}
		for _, root := range roots {
			dirs = append(dirs, strings.TrimSuffix(root, "/")+"/amdgcn/bitcode")
		}
	}
	if search.Steered != "" {
		c.v.Note("%s replaces the usual places", search.Steered)
	}
	for _, dir := range dirs {
		if !c.v.Exists(dir) {
			c.v.Note("%s: absent", dir)
		} else if lacks := c.deviceLibsLack(dir); lacks != "" {
			c.v.Note("%s: no %s.bc", dir, lacks)
			search.Rejected, search.Lacks = dir, lacks+".bc"
		} else {
			c.v.Note("%s: accepted", dir)
			search.Root = dir
			break
		}
	}
	return search
}

// deviceLibsLack names the first generic library that this clang needs and dir does not have. Only names count.
func (c Clang) deviceLibsLack(dir string) string {
	for _, name := range ReleaseOf(c.Version).DeviceLibs {
		if c.DeviceLib(dir, name) == "" {
			return name
		}
	}
	if len(c.v.Match(dir, "oclc_isa_version_*.bc")) == 0 {
		return "oclc_isa_version_*"
	}
	return ""
}

// DeviceLib finds one device library in dir, or returns "".
func (c Clang) DeviceLib(dir, name string) string {
	for _, file := range []string{dir + "/" + name + ".bc", dir + "/" + name + ".amdgcn.bc"} {
		if _, ok := c.v.Lstat(file); ok {
			return file
		}
	}
	return ""
}

// ABILibrary names the device library for this clang's default code object version, or "" if it needs none.
func (c Clang) ABILibrary() string {
	if codeObject := ReleaseOf(c.Version).CodeObject; codeObject >= 5 {
		return fmt.Sprintf("oclc_abi_version_%d00", codeObject)
	}
	return ""
}

// DefaultAMDArch is the GPU that clang compiles HIP for when it is told of none.
func (c Clang) DefaultAMDArch() Arch {
	if c.Version.AtLeast(19) {
		return "gfx906"
	}
	return "gfx803"
}
