//go:build real

package cli_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gpuroot/gpuroot/images/imagestest"
)

func TestFullRuntimesForBothVendors(t *testing.T) {
	rig := newRig(t)
	base := rig.push(t, "opt-cuda-rocm")
	for _, release := range []string{"22", "19"} {
		t.Run(release, func(t *testing.T) {
			dest := rig.registry + "/opt-cuda-rocm:" + release
			exits(t, 0, "build", base, "--builder", rig.builder, "--arch", "sm_90,gfx90a", "--source", imagestest.Folder(t, "llvm", release), "--to", dest)
			assert.Contains(t, rig.shell(t, dest, reduction+`
for arch in sm_90 gfx90a; do
  clang -fopenmp --offload-arch=$arch sum.c -o gpu
  grep -q $arch gpu
done
clang --version
clang -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu sum.c -o host
OMP_TARGET_OFFLOAD=MANDATORY ./host`), "sum=5000050000 ")
		})
	}
}

func TestFullLinkedPlugins(t *testing.T) {
	rig := newRig(t)
	got := exits(t, 0, "build", rig.push(t, "opt-cuda-rocm"), "--builder", rig.builder, "--arch", "sm_90,gfx90a", "--link-plugins",
		"--source", imagestest.Folder(t, "llvm", "22"), "--target", "configure")
	assert.Contains(t, got.stderr, "the build passed")
}

// subBuild runs the command that a bootstrap's configure wrote for the host runtimes, with a packaged clang in place of
// the one that it would build. It prints what that found.
const subBuild = `for tool in $(ls -d /usr/lib/llvm-* | tail -n 1)/bin/*; do ln -s $tool /build/bin/ 2>/dev/null || true; done
cd /build && mkdir -p runtimes/runtimes-bins
ninja -t commands runtimes/runtimes-stamps/runtimes-configure | tail -n 1 >/command
sh /command
grep -E '^(CUDAToolkit_BIN_DIR|CUDA_CUDART|hsa-runtime64_DIR|CMAKE_PREFIX_PATH|MINE):' runtimes/runtimes-bins/CMakeCache.txt | sed 's/:[A-Z]*=/=/'
find runtimes/runtimes-bins -name lit.site.cfg -exec grep -h cuda_path {} + | sort -u`

// withSource runs a script in an image that has LLVM's sources at /src, and returns what it printed.
func (r rig) withSource(t *testing.T, image, release, script string) string {
	t.Helper()
	return r.shellWith(t, image, "--mount=from=llvm,target=/src", script,
		"--local", "llvm="+imagestest.Folder(t, "llvm", release), "--opt", "context:llvm=local:llvm")
}

func (r rig) configureBootstrap(t *testing.T, base, release string, more ...string) string {
	t.Helper()
	dest := strings.Replace(base, ":base", ":configured-"+release, 1)
	exits(t, 0, append([]string{
		"build", base, "--builder", r.builder, "--mode", "bootstrap", "--target", "configure", "--source", imagestest.Folder(t, "llvm", release), "--to", dest,
	}, more...)...)
	return dest
}

func TestFullRootsReachTheSubBuild(t *testing.T) {
	rig := newRig(t)
	base := rig.push(t, "opt-cuda-rocm")
	// The repair's link is removed first, so that only a forwarded root can find the toolkit.
	const unrepaired = "rm /usr/local/cuda\nexport PATH=/usr/bin:/bin\n"
	for release, archs := range map[string]string{"17": "sm_90", "18": "sm_90", "19": "sm_90,gfx90a", "22": "sm_90,gfx90a"} {
		t.Run(release, func(t *testing.T) {
			image := rig.configureBootstrap(t, base, release, "--arch", archs, "-D", "CUDAToolkit_ROOT=/opt/cuda", "-D", "CMAKE_PREFIX_PATH=/one;/t w o", "-D", "MINE=a b")
			found := rig.withSource(t, image, release, unrepaired+subBuild)
			for _, line := range []string{"CUDAToolkit_BIN_DIR=/opt/cuda/bin", "CUDA_CUDART=/opt/cuda/", "CMAKE_PREFIX_PATH=/one;/t w o", "MINE=a b", `cuda_path = "/opt/cuda"`} {
				assert.Contains(t, found, line)
			}
			if strings.Contains(archs, "gfx") {
				assert.Contains(t, found, "hsa-runtime64_DIR=/opt/rocm-6.3.3/lib/cmake/hsa-runtime64")
			}
		})
	}
	t.Run("a root given only to the top level is lost", func(t *testing.T) {
		found := rig.withSource(t, base, "18", `cmake -G Ninja -S /src/llvm -B /build -DCMAKE_BUILD_TYPE=Release -DLLVM_INCLUDE_BENCHMARKS=OFF \
-DLLVM_ENABLE_PROJECTS=clang -DLLVM_ENABLE_RUNTIMES=openmp -DLLVM_TARGETS_TO_BUILD='X86;NVPTX' -DCUDAToolkit_ROOT=/opt/cuda >/dev/null
`+subBuild)
		assert.Contains(t, found, `cuda_path = ""`)
		assert.NotContains(t, found, "/opt/cuda")
	})
}

func TestFullLitGetsACUDAPathOnDebian(t *testing.T) {
	rig := newRig(t)
	image := rig.configureBootstrap(t, rig.push(t, "debian12-cuda"), "19", "--arch", "sm_80")
	assert.Contains(t, rig.withSource(t, image, "19", subBuild+` | tee /line
clang-19 -v --cuda-path="$(cut -d '"' -f 2 /line)"`), "Found CUDA installation: ")
}

func TestFullCIImage(t *testing.T) {
	rig := newRig(t)
	dest := rig.registry + "/opt-cuda:ci"
	exits(t, 0, "build", rig.push(t, "opt-cuda"), "--builder", rig.builder, "--llvm", "22", "--arch", "sm_90", "--target", "ci",
		"--worker", "bot:1234", "--render-gid", "109", "--to", dest)
	printed := rig.withSource(t, dest, "22", `id; python3 -c 'import psutil'; offload-preflight || true
cmake -G Ninja -C /src/offload/cmake/caches/Offload.cmake -C /opt/llvm-offload-22/offload.cmake -S /src/llvm -B /tmp/build \
  -DLLVM_ENABLE_RUNTIMES='openmp;offload' -DLLVM_ENABLE_PROJECTS='clang;lld' >/dev/null
cat /tmp/build/projects/runtimes/tmp/runtimes-cfgcmd.txt`)
	for _, text := range []string{"uid=1234(bot)", "109(host-render)", "no sm_90 GPU is visible", "-DCUDAToolkit_ROOT=/usr/local/cuda"} {
		assert.Contains(t, printed, text)
	}
}
