package distill

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// reducers keep the few lines that matter of files that are large, or whose name is too common to keep them whole.
var reducers = map[string]func(io.Reader) ([]byte, error){
	"cuda.h":             keepLines("CUDA_VERSION", `^\s*#\s*define\s+CUDA_VERSION\s+\d+`),
	"cuda_runtime_api.h": keepLines("CUDART_VERSION", `^\s*#\s*define\s+CUDART_VERSION\s+\d+`),
	"llvm-config.h":      keepLines("LLVM_", `^#define LLVM_(VERSION_STRING|DEFAULT_TARGET_TRIPLE) "[^"]*"`),
	"rocm_version.h":     keepLines("ROCM_VERSION", `^#define ROCM_VERSION_(MAJOR|MINOR|PATCH)\s+\d+`),
	"version.txt":        keepLines("CUDA Version", `CUDA Version [\d.]+`),
	"host_config.h":      keepCompilerLimits,
	"version.json":       keepCUDAVersion,
	"status":             keepPackages,
	"ld.so.cache":        listLoaderCache,
}

// eachLine calls visit with every line. A line of more than a megabyte ends the reading.
func eachLine(r io.Reader, visit func(line []byte)) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() {
		visit(lines.Bytes())
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil
	}
	return lines.Err()
}

func keepLines(hint, pattern string) func(io.Reader) ([]byte, error) {
	wanted := regexp.MustCompile(pattern)
	return func(r io.Reader) ([]byte, error) {
		kept := []byte{}
		err := eachLine(r, func(line []byte) {
			if bytes.Contains(line, []byte(hint)) && len(kept) < MaxText {
				if match := wanted.Find(line); match != nil && bytes.IndexByte(match, 0) < 0 {
					kept = append(append(kept, match...), '\n')
				}
			}
		})
		return kept, err
	}
}

var compilerLimit = regexp.MustCompile(`^#if \(?(__GNUC__ > \d+|__clang_major__ >= ?\d+)`)

// keepCompilerLimits restates nvcc's limits on its host compiler as a header that enforces them.
func keepCompilerLimits(r io.Reader) ([]byte, error) {
	kept := []byte{}
	err := eachLine(r, func(line []byte) {
		if m := compilerLimit.FindSubmatch(line); m != nil && !bytes.Contains(kept, m[1]) && len(kept) < MaxText {
			kept = fmt.Appendf(kept, "#if %s\n#error unsupported host compiler\n#endif\n", m[1])
		}
	})
	return kept, err
}

func keepCUDAVersion(r io.Reader) ([]byte, error) {
	var file struct {
		CUDA struct {
			Version string `json:"version"`
		} `json:"cuda"`
	}
	raw, err := io.ReadAll(io.LimitReader(r, MaxText))
	if json.Unmarshal(raw, &file) != nil || file.CUDA.Version == "" {
		return []byte{}, err
	}
	kept, err := json.Marshal(file)
	return append(kept, '\n'), err
}

var toolkitPackage = regexp.MustCompile(`^Package: (cuda-|nvidia-cuda|libamdhip|hip|rocm|amdrocm|hsa-|libhsa-|aomp|clang-\d+$)`)

// keepPackages keeps the name and version of the installed toolkit packages in dpkg's database.
func keepPackages(r io.Reader) ([]byte, error) {
	kept, current := []byte{}, ""
	err := eachLine(r, func(line []byte) {
		switch {
		case bytes.HasPrefix(line, []byte("Package: ")):
			if current = ""; toolkitPackage.Match(line) {
				current = string(line)
			}
		case current == "" || len(kept) > MaxText:
		case bytes.HasPrefix(line, []byte("Status: ")) && !bytes.HasSuffix(line, []byte(" installed")):
			current = ""
		case bytes.HasPrefix(line, []byte("Version: ")):
			kept = append(kept, strings.ReplaceAll(current+"\n"+string(line)+"\n", "\x00", "")...)
		}
	})
	return kept, err
}
