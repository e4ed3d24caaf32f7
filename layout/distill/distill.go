// Package distill reduces the files that the consumers read to their text or to a few facts.
// Layer indexes, snapshots and fixtures all hold this one form.
package distill

import (
	"bufio"
	"bytes"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
)

// MaxText is the largest file that is kept as text.
const MaxText = 256 << 10

// maxScan bounds how much of one file is searched for a few lines or a version.
const maxScan = 1 << 30

// Distiller is the [tree.Distiller] for CUDA, ROCm and LLVM layouts.
type Distiller struct{}

var _ tree.Distiller = Distiller{}

// Version implements [tree.Distiller]. Raise it with any change to this package's output.
func (Distiller) Version() string { return "1" }

var (
	programName = regexp.MustCompile(`^(nvcc|ptxas|nvlink|fatbinary|cicc|cudafe\+\+|cmake|hipcc|hipconfig|rocminfo|lld|ld\.lld|` +
		`ccache|cc|c\+\+|mpi(cc|cxx|c\+\+|CC)|(amd)?clang(\+\+)?|amdllvm|clang-(offload-\w+|\w+-wrapper)|(.+-)?(gcc|g\+\+|c\+\+))(-[\d.]+)?$`)
	packageFolder = regexp.MustCompile(`/cmake/(hip|hip-lang|hiprtc|amd_comgr|AMDDeviceLibs|hsa-runtime64|hsakmt|rocprofiler-register)/$`)
	libraryName   = regexp.MustCompile(`^(lib|ld).*\.so(\.[\w.+~-]+)?$`)
)

// Wants implements [tree.Distiller]. It runs for every file of an image, so cheap tests come first.
func (Distiller) Wants(name string, mode fs.FileMode) bool {
	dir, base := path.Split(name)
	if _, ok := reducers[base]; ok {
		return base != "status" || dir == "/var/lib/dpkg/"
	}
	switch base {
	case "nvcc.profile", ".hipVersion", "os-release", "lsb-release", "debian_version", "ocml.bc", "ocml.amdgcn.bc":
		return true
	case "version":
		return strings.HasSuffix(dir, "/.info/") || strings.HasSuffix(dir, "/share/hip/")
	}
	switch {
	case strings.HasSuffix(base, ".cmake"):
		return packageFolder.MatchString(dir) && !strings.HasPrefix(base, "FindHIP")
	case strings.HasSuffix(base, ".cfg"):
		return strings.HasSuffix(dir, "/bin/") || strings.Contains(dir, "/clang/")
	case strings.HasPrefix(name, "/etc/ld.so.conf"):
		return true
	case strings.Contains(base, ".so"):
		return libraryName.MatchString(base)
	}
	return mode&0o111 != 0 && strings.Contains(dir, "bin/") && programName.MatchString(base)
}

// Distill implements [tree.Distiller]. Distilling its own text again changes nothing.
func (Distiller) Distill(name string, size int64, r io.Reader) ([]byte, error) {
	buffered := bufio.NewReader(r)
	magic, _ := buffered.Peek(4) // a failed read fails again below
	base := path.Base(name)
	switch reduce, ok := reducers[base]; {
	case string(magic) == elfMagic:
		return distillELF(buffered, versionFinders[base])
	case string(magic) == bitcodeMagic:
		return distillBitcode(buffered)
	case ok:
		return reduce(io.LimitReader(buffered, maxScan))
	case size > MaxText:
		return nil, nil
	}
	text := make([]byte, size)
	if _, err := io.ReadFull(buffered, text); err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, err
	}
	return text, nil
}
