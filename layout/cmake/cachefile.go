package cmake

import (
	"bufio"
	"io"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpuroot/gpuroot/layout/view"
)

// searchEntry matches the cache entries that steer a search for a toolkit. The others may hold anything, and are not read.
var searchEntry = regexp.MustCompile(`^(CUDAToolkit_(ROOT|BIN_DIR|NVCC_EXECUTABLE|CUDA_HOST_COMPILER)|CUDA_(CUDART|TOOLKIT_ROOT_DIR)|` +
	`CMAKE_((CXX|CUDA|HIP|CUDA_HOST)_COMPILER|(PREFIX|PROGRAM|LIBRARY|INCLUDE)_PATH|HIP_(PLATFORM|COMPILER_ROCM_ROOT)|TOOLCHAIN_FILE|SYSROOT)|` +
	`(hip|hsa-runtime64|amd_comgr|AMDDeviceLibs)_(DIR|ROOT)|ROCM_PATH|HIP_PLATFORM):\w+=(.*)$`)

// ReadCache reads what a CMakeCache.txt remembers of the searches for toolkits. What was not found will be sought again.
func ReadCache(r io.Reader) (view.Env, error) {
	entries := view.Env{}
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	lines.Buffer(nil, maxValue)
	for lines.Scan() {
		if m := searchEntry.FindStringSubmatch(strings.TrimSpace(lines.Text())); m != nil && IsTrue(m[len(m)-1]) {
			entries[m[1]] = m[len(m)-1]
		}
	}
	return entries, lines.Err()
}
