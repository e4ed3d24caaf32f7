//go:build real

package probe_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/layout/layouttest"
	"github.com/gpuroot/gpuroot/recipes/probe/probetest"
)

func configures(body, options string) string {
	return "printf '%s\\n' 'cmake_minimum_required(VERSION 3.16)' 'project(p CXX)' " + body + " >CMakeLists.txt; cmake -B b -DCMAKE_HIP_ARCHITECTURES=gfx90a " + options
}

// Failures that people have reported in public, each with the command that shows it and the text that they saw.
func TestRealReportedFailuresHappen(t *testing.T) {
	const hipDevice = "'find_package(hip REQUIRED)' 'add_executable(m m.cpp)' 'target_link_libraries(m hip::device)'"
	lab := probetest.New(t)
	cmake := "/lab/" + filepath.Base(imagestest.Folder(t, "conda", "cmake", "4.2.3")) + "/bin"
	for _, c := range []struct {
		fixture, command, text string
		cured                  bool
	}{
		{"cuda-versioned-only", "echo '#include <cuda_runtime.h>' | gcc -I/usr/local/cuda/include -fsyntax-only -xc -", "cuda_runtime.h: No such file or directory", true},
		{"cuda-no-curand", "clang++-19 -x cuda --cuda-gpu-arch=sm_80 -c m.cpp", "'curand_mtgp32_kernel.h' file not found", false},
		{"cuda-vendor-devel", "echo 'int cuInit(int); int f() { return cuInit(0); }' | gcc -shared -xc - -lcuda -o libf.so; " +
			"echo 'int f(); int main() { return f(); }' | gcc -xc - -L. -lf", "libcuda.so.1, needed by ./libf.so, not found", false},
		{"cuda-conda", configures("'find_package(CUDA REQUIRED)'", "-DCUDA_TOOLKIT_ROOT_DIR=/opt/conda"), "Could NOT find CUDA (missing: CUDA_INCLUDE_DIRS", false},
		{"cuda-pip-13", "g++ m.cpp -L/usr/local/cuda/lib64 -lcudart", "cannot find -lcudart", true},
		{"cuda-distro-no-shim", "clang++-19 -x cuda --cuda-gpu-arch=sm_80 -nocudainc -c m.cpp", "cannot find libdevice", true},
		{"cuda-vendor-devel-13", "echo '#include <thrust/sort.h>' | g++ -I/usr/local/cuda/include -fsyntax-only -xc++ -", "thrust/sort.h: No such file or directory", false},
		{"cuda-opt", configures("'find_package(CUDAToolkit REQUIRED)'", ""), "Could not find `nvcc` executable in any searched paths", true},
		{"rocm-versioned-only", "hipconfig --rocmpath", "hipconfig: not found", true},
		{"rocm-core-no-links", "g++ m.cpp -L/opt/rocm/lib -lamdhip64", "cannot find -lamdhip64", true},
		{"rocm-therock-no-amdgcn", "/sw/therock/lib/llvm/bin/clang++ -x hip --offload-arch=gfx90a -c m.cpp", "cannot find ROCm device library", true},
		{"rocm-debian-rocm-path", configures("'enable_language(HIP)'", ""), "does not contain the HIP runtime CMake package", true},
		{"rocm-flat-old-hip", configures(hipDevice, "-DGPU_TARGETS=gfx90a"), `"hip::device" includes non-existent path "/opt/rocm/../include"`, true},
	} {
		t.Run(c.fixture, func(t *testing.T) {
			t.Parallel()
			fixture := layouttest.Named(t, c.fixture)
			script := "export PATH=$PATH:" + cmake + "; cd /tmp; echo 'int main() {}' >m.cpp; " + c.command + " && echo it worked"
			unwrapped := strings.Join(strings.Fields(lab.Run(t, fixture.OnLab(t), script)), " ")
			assert.Contains(t, strings.ReplaceAll(unwrapped, "`", ""), strings.ReplaceAll(c.text, "`", ""))
			if c.cured {
				plan, _ := layouttest.Normalize(t, fixture.OnLab(t), fixture.Choice())
				assert.Contains(t, lab.Run(t, plan.Repaired, script), "it worked")
			}
		})
	}
}
