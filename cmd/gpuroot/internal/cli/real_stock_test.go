//go:build real

package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// repairsInOneRun holds the predictions against an image's real tools before and after normalize, and its snapshot
// against the image. It returns the real answers from before, and the repaired image.
func (r rig) repairsInOneRun(t *testing.T, name string, status int, language string) (before map[string]string, repaired string) {
	t.Helper()
	base, repaired := r.push(t, name), r.registry+"/"+name+":normalized"
	before = r.verify(t, status, base)
	require.NotContains(t, exits(t, 0, "inspect", "-v", base).stderr, "asking again", "no stock image needs a second pass")
	exits(t, 0, "normalize", base, "--to", repaired)
	after := r.verify(t, 0, repaired)
	assert.Regexp(t, "^ok .* built$", after[language])
	assert.Contains(t, exits(t, 0, "normalize", repaired).stdout, "Nothing to add")
	for _, image := range []string{base, repaired} {
		text := exits(t, 0, "snapshot", image).stdout
		t.Logf("the snapshot of %s has %d bytes", image, len(text))
		assert.Less(t, len(text), 200_000)
		want, got := inspected(t, image), inspected(t, write(t, filepath.Join(t.TempDir(), "taken"), text))
		want.Image = got.Image
		assert.Equal(t, want, got)
	}
	return before, repaired
}

// buildsWithHIPDevice compiles and links a kernel through find_package(hip), given the C++ compiler.
func buildsWithHIPDevice(compiler string) string {
	return `cat >CMakeLists.txt <<'CMAKE'
cmake_minimum_required(VERSION 3.21)
project(p CXX)
find_package(hip REQUIRED)
add_executable(kernel kernel.cpp)
target_link_libraries(kernel hip::device)
CMAKE
printf '%s\n' '#include <hip/hip_runtime.h>' '__global__ void k() {}' 'int main() { k<<<1, 1>>>(); }' >kernel.cpp
cmake -B build -DGPU_TARGETS=gfx90a -DCMAKE_CXX_COMPILER=` + compiler + `
cmake --build build
grep -c gfx90a build/kernel`
}

func TestRealDebian12ROCm(t *testing.T) {
	rig := newRig(t)
	before, _ := rig.repairsInOneRun(t, "debian12-rocm", 1, "cmake-hip-language")
	assert.Equal(t, "fails  ", before["cmake-hip-language"])
	assert.Subset(t, inspected(t, rig.registry+"/debian12-rocm:base").rules("error"),
		[]string{"hip-compiler-not-found", "hip-lang-package-elsewhere", "device-libs-not-discoverable", "cmake-dependency-not-found"})
}

func TestRealDebian13ROCm(t *testing.T) {
	before, _ := newRig(t).repairsInOneRun(t, "debian13-rocm", 1, "cmake-hip-language")
	assert.Equal(t, "fails  ", before["cmake-hip-language"])
}

func TestRealCondaCUDA(t *testing.T) {
	before, _ := newRig(t).repairsInOneRun(t, "conda-cuda", 1, "cmake-cuda-language")
	assert.Equal(t, "fails  ", before["cmake-cudatoolkit"])
}

func TestRealAOMP(t *testing.T) {
	rig := newRig(t)
	before, repaired := rig.repairsInOneRun(t, "aomp-14", 1, "cmake-hip-language")
	assert.Contains(t, before["cmake-hip error"], `includes non-existent path "/usr/lib/aomp_14.0-0/../include"`)
	assert.Equal(t, "fails  ", before["cmake-hip-language"])
	rig.shell(t, repaired, buildsWithHIPDevice("clang++"))

	for name, shortcut := range map[string]string{"link": "ln -s /usr/lib/aomp /opt/rocm", "folder": "mkdir /usr/lib/include"} {
		image := rig.registry + "/aomp-14:" + name
		rig.buildctl(t, "FROM "+rig.registry+"/aomp-14:base\nRUN "+shortcut, "--output", "type=image,push=true,name="+image)
		assert.False(t, strings.HasSuffix(rig.verify(t, 1, image)["cmake-hip-language"], " built"), "%s alone is no cure", shortcut)
	}
}

func TestFullDebian12CUDA(t *testing.T) {
	before, repaired := newRig(t).repairsInOneRun(t, "debian12-cuda", 0, "cmake-cuda-language")
	assert.Equal(t, "fails  ", before["llvm-offload"])
	assert.Empty(t, inspected(t, repaired, "--for", "llvm-offload").rules("error"))
}
