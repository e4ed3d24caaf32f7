package cli_test

import (
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	it "github.com/gpuroot/gpuroot/images/imagestest"
)

func TestNoTokenReachesASnapshotOrReport(t *testing.T) {
	const token = "planted0123456789"
	image, err := mutate.Append(imageOf(t, "amd64", v1.Config{
		Env:    []string{"GITHUB_TOKEN=" + token, "OTHER=" + token, "CUDA_API_KEY=" + token, "CMAKE_MIRROR=https://me:" + token + "@example.org/"},
		Labels: map[string]string{"label": token},
	},
		it.File("opt/cuda/.netrc", token), it.File("opt/cuda/bin/deploy.cfg", token), it.File("opt/cuda/"+token, ""), it.File("usr/local/"+token+"/x", ""),
		it.File("root/.aws/credentials", token), it.File("usr/lib/llvm-22/bin/clang.cfg", "-DPASSWORD="+token+"\n"),
	), mutate.Addendum{History: v1.History{CreatedBy: "RUN login " + token, EmptyLayer: true}})
	require.NoError(t, err)
	source := it.Push(t, it.Registry(t)+"/leaky:1", image)
	for _, args := range [][]string{{"snapshot"}, {"inspect", "-v"}, {"inspect", "-o", "json"}, {"normalize", "-o", "json"}} {
		got := exits(t, 0, append(args, source)...)
		assert.Contains(t, got.stdout, "/opt/cuda")
		assert.NotContains(t, got.stdout+got.stderr, token, args)
	}
}

func TestASnapshotOfAMachineIsPrivateAndKeepsTheCommand(t *testing.T) {
	root := unpacked(t, "jdoe")
	t.Setenv("USER", "jdoe")
	t.Setenv("MY_SECRET", "planted0123456789")
	t.Setenv("LOADEDMODULES", "gcc/12:cuda/12.9")
	build := t.TempDir()
	write(t, build+"/CMakeCache.txt", "CUDAToolkit_BIN_DIR:PATH=/gone/bin\r\nMY_PASSWORD:STRING=planted0123456789\r\n")
	taken := exits(t, 0, "snapshot", "host:", "--search", root, "--build-dir", build, "-D", "CUDAToolkit_ROOT="+root)
	assert.NotContains(t, taken.stdout, "jdoe")
	assert.NotContains(t, taken.stdout, "planted")
	assert.Contains(t, taken.stdout, "env LOADEDMODULES=gcc/12:cuda/12.9")
	assert.Contains(t, taken.stderr, "included the variables: ")

	got := runWith(t.Context(), strings.NewReader(taken.stdout), "inspect", "-", "-o", "json", "--for", "cuda")
	read := decode[report](t, got.stdout)
	assert.Contains(t, got.stdout, strings.Replace(root, "jdoe", "user1", 1))
	assert.Contains(t, read.rules("error"), "stale-variable")
}

func TestAQuestionThatASnapshotCannotAnswerIsUnknown(t *testing.T) {
	taken := write(t, t.TempDir()+"/taken", exits(t, 0, "snapshot", fixture("demo")).stdout)
	assert.Equal(t, "fails", inspected(t, taken).Consumers[0].Verdict)
	assert.Equal(t, "unknown", inspected(t, taken, "-D", "CUDAToolkit_ROOT=/never/listed").Consumers[0].Verdict)
}

func TestALogIsExplainedAndNarrowed(t *testing.T) {
	const log = "\x1b[31mCMake Error in CMakeLists.txt:\r\n  Imported target \"hip::device\" includes\r\n  non-existent path\r\n\x1b[0mclang: error: cannot find ROCm device library\r\n"
	all := runWith(t.Context(), strings.NewReader(log), "explain", "-").stdout
	assert.Contains(t, all, "cmake-package-path-wrong")
	assert.Contains(t, all, "stale-variable")
	narrowed := runWith(t.Context(), strings.NewReader(log), "explain", "-", "--on", fixture("aomp-14")).stdout
	assert.Contains(t, narrowed, "/usr/lib/aomp_14.0-0/../include")
	assert.NotContains(t, narrowed, "stale-variable")
}
