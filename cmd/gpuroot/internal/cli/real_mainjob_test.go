//go:build real

package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images/imagestest"
)

// The main job, from CUDA at /opt/cuda with nothing pointing at it to a working offload compiler.
func TestRealMainJob(t *testing.T) {
	rig := newRig(t)
	base := rig.push(t, "opt-cuda")
	llvm := imagestest.Folder(t, "llvm", "22")
	recipe := []string{"--llvm", "22", "--arch", "sm_90", "--source", llvm}
	build := func(t *testing.T, status int, source string, more ...string) result {
		t.Helper()
		return exits(t, status, append(append([]string{"build", source, "--builder", rig.builder}, recipe...), more...)...)
	}
	offloads := func(t *testing.T, image string) {
		t.Helper()
		printed := rig.shell(t, image, reduction+`
clang -fopenmp --offload-arch=sm_90 sum.c -o gpu
clang++ -fopenmp --offload-arch=sm_90 -x c++ sum.c -o gpu
grep -q sm_90 gpu
clang -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu sum.c -o host
OMP_TARGET_OFFLOAD=MANDATORY ./host
test ! -e /build -a ! -e /usr/lib/llvm-22/lib/libomptarget.so`)
		require.Contains(t, printed, "sum=5000050000 ")
	}

	t.Run("inspect", func(t *testing.T) {
		text := exits(t, 0, "inspect", base).stdout
		require.Regexp(t, `^FAIL `, text)
		require.Regexp(t, `CUDA 12\.9 +/opt/cuda +nvidia, layer 2`, text)
		require.LessOrEqual(t, strings.Count(text, "\n"), 24)
		answers := rig.verify(t, 1, base)
		for _, name := range []string{"cmake-cudatoolkit", "cmake-cuda-language", "clang-cuda", "llvm-offload"} {
			require.Equal(t, "fails  ", answers[name], name)
		}
	})

	t.Run("normalize", func(t *testing.T) {
		dest := rig.registry + "/opt-cuda:normalized"
		exits(t, 0, "normalize", base, "--to", dest)
		answers := rig.verify(t, 0, dest)
		require.Equal(t, "ok /usr/local/cuda ", answers["cmake-cudatoolkit"])
		require.Equal(t, "ok /usr/local/cuda built", answers["cmake-cuda-language"])
		require.Equal(t, "ok /opt/cuda ", answers["clang-cuda"])
		before, err := imagestest.Pull(t, base).Manifest()
		require.NoError(t, err)
		after, err := imagestest.Pull(t, dest).Manifest()
		require.NoError(t, err)
		require.Equal(t, before.Layers, after.Layers[:len(after.Layers)-1])
	})

	t.Run("build from a registry", func(t *testing.T) {
		dest := rig.registry + "/opt-cuda:offload"
		build(t, 0, base, "--to", dest)
		offloads(t, dest)
		rig.verify(t, 0, dest)
	})

	t.Run("build from an OCI folder", func(t *testing.T) {
		dest := "oci-dir:" + filepath.Join(t.TempDir(), "built")
		build(t, 0, "oci-dir:"+imagestest.Real(t, "opt-cuda"), "--to", dest)
		offloads(t, imagestest.Copy(t, dest, rig.registry+"/opt-cuda:from-folder"))
	})

	t.Run("a wrong root fails the build", func(t *testing.T) {
		// CMake 3.25 would silently take the nvcc on PATH instead.
		got := build(t, 1, base, "--target", "configure", "-D", "CUDAToolkit_ROOT=/opt/elsewhere")
		require.Contains(t, got.stderr, "gpuroot: the build failed: wrong CUDA root: CUDAToolkit_ROOT is '/opt/elsewhere'")
	})

	t.Run("buildctl alone builds the recipe", func(t *testing.T) {
		dockerfile := exits(t, 0, append([]string{"recipe", base}, recipe...)...).stdout
		dir := filepath.Dir(write(t, filepath.Join(t.TempDir(), "Dockerfile"), dockerfile))
		_, header, _ := strings.Cut(dockerfile, "#   buildctl ")
		header, _, _ = strings.Cut(header, "\n")
		dest := rig.registry + "/opt-cuda:buildctl"
		imagestest.Run(t, "sh", "-c", "cd "+dir+" && buildctl --addr "+rig.builder+" "+header+" --output type=image,push=true,name="+dest)
		offloads(t, dest)
	})
}
