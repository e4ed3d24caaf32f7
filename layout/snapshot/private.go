package snapshot

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/view"
)

var (
	toolchainVariable = regexp.MustCompile(`^(PATH|LD_LIBRARY_PATH|LIBRARY_PATH|CPATH|CPLUS_INCLUDE_PATH|LIB|INCLUDE|CXX|AOMP|LLVM_PATH|` +
		`CONDA_PREFIX|VIRTUAL_ENV|EBROOTCUDA|LOADEDMODULES|(CUDA|NVCC_|NVVM|NVHPC_|NV_CUDA_|CICC_|HIP|HSA_|ROCM_|CMAKE_|CLANG_)\w*|` +
		`NVIDIA_(BUILD_ID|REQUIRE_CUDA|DISABLE_REQUIRE)|(hip|hip-lang|hsa-runtime64|hsakmt|amd_comgr|AMDDeviceLibs)_(DIR|ROOT))$`)
	secretName       = regexp.MustCompile(`(?i)token|secret|passw|credential|api_?key|_key$|auth`)
	secretAssignment = regexp.MustCompile(`(?i)(\w*(?:token|secret|passw|credential|api_?key|_key\b)\w*["']?\s*[=:]\s*)("[^"\n]*"|'[^'\n]*'|[^\s;)]+)`)
	loginInURL       = regexp.MustCompile(`://[^/\s@]+@`)
	homeFolder       = regexp.MustCompile(`(?:^|[:=\s])/(?:home|users|Users)/([\w.@-]+)`)
)

// IsToolchainVariable reports whether a variable may appear in a snapshot or report.
func IsToolchainVariable(name string) bool {
	return toolchainVariable.MatchString(name) && !secretName.MatchString(name)
}

const removed = "REMOVED"

// commonNames are accounts whose names tell nothing of a person, and are often part of a layout.
var commonNames = []string{"root", "user", "cuda", "rocm", "nvidia", "amd", "ubuntu", "debian", "conda", "spack", "llvm", "lib", "bin", "opt", "usr", ".", "/"}

// scrubber replaces users' names consistently, and takes credentials out.
type scrubber struct {
	names   []string
	secrets []string
}

func newScrubber(system view.System, paths []string) scrubber {
	names := []string{system.Env["USER"], system.Env["LOGNAME"], path.Base(system.Env["HOME"])}
	slices.Sort(paths)
	for _, text := range slices.Concat(paths, system.Env.Settings(), system.Defines.Settings(), system.Cache.Settings()) {
		for _, m := range homeFolder.FindAllStringSubmatch(text, -1) {
			names = append(names, m[1])
		}
	}
	var s scrubber
	for _, name := range names {
		if name != "" && !slices.Contains(commonNames, name) && !slices.Contains(s.names, name) {
			s.names = append(s.names, name)
		}
	}
	for name, value := range system.Env.With(system.Defines) {
		if secretName.MatchString(name) && len(value) >= 8 && !path.IsAbs(value) {
			s.secrets = append(s.secrets, value)
		}
	}
	return s
}

func (s scrubber) text(text string) string {
	for _, secret := range s.secrets {
		text = strings.ReplaceAll(text, secret, removed)
	}
	for i, name := range s.names {
		text = replaceWord(text, name, fmt.Sprint("user", i+1))
	}
	if !strings.ContainsAny(text, "=:") {
		return text
	}
	return loginInURL.ReplaceAllString(secretAssignment.ReplaceAllString(text, "${1}"+removed), "://")
}

// replaceWord replaces a name where it stands by itself. A short one counts only as a whole element of a path.
func replaceWord(text, name, replacement string) string {
	const short = 4
	isPart := func(c byte) bool {
		return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || len(name) < short && strings.IndexByte("._-+", c) >= 0
	}
	var out strings.Builder
	last := 0
	for at := 0; ; at += len(name) {
		i := strings.Index(text[at:], name)
		if i < 0 {
			return out.String() + text[last:]
		}
		at += i
		end := at + len(name)
		starts := at == 0 || !isPart(text[at-1]) && (len(name) >= short || text[at-1] == '/')
		if starts && (end == len(text) || !isPart(text[end])) {
			out.WriteString(text[last:at] + replacement)
			last = end
		}
	}
}

func (s scrubber) env(env view.Env) view.Env {
	clean := view.Env{}
	for name, value := range env {
		if !secretName.MatchString(name) {
			clean[name] = s.text(value)
		}
	}
	return clean
}
