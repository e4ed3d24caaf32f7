package layout_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/distill"
	"github.com/gpuroot/gpuroot/layout/layouttest"
	"github.com/gpuroot/gpuroot/layout/view"
)

// withText is a fixture in which one file holds other text.
func withText(t testing.TB, system view.System, name, text string) view.System {
	t.Helper()
	editor := system.Tree.Edit()
	_, err := editor.Put(name, tree.NewFile(tree.Meta{Kind: tree.File, Mode: 0o755}, []byte(text)))
	require.NoError(t, err)
	system.Tree = editor.Tree()
	return system
}

// fuzzFile feeds a parser through the consumers that read its file. Each must come to a verdict.
func fuzzFile(f *testing.F, fixture, name string, seeds ...string) {
	f.Helper()
	system := layouttest.Named(f, fixture).OnLab(f)
	for _, seed := range append(seeds, view.New(system).Text(name)) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		answers, _ := layouttest.Predict(withText(t, system, name, text), "3.31.8")
		for _, answer := range answers {
			require.Contains(t, []consumer.Verdict{consumer.OK, consumer.Fails, consumer.Unknown}, answer.Verdict)
		}
	})
}

const hipPackage = "/opt/rocm/lib/cmake/hip/hip-config.cmake"

var endlessPackages = []string{
	"macro(m)\nm()\nm()\nendmacro()\nm()",
	"include(${CMAKE_CURRENT_LIST_FILE})",
	"set(a x)\nforeach(i RANGE 99)\nset(a ${a}${a})\nendforeach()",
	"foreach(i RANGE 999999999)\nforeach(j RANGE 999999999)\nendforeach()\nendforeach()",
}

func TestEndlessPackagesAreUnknown(t *testing.T) {
	for _, text := range endlessPackages {
		answers, _ := layouttest.Predict(withText(t, layouttest.Named(t, "rocm-7-on-path").OnLab(t), hipPackage, text), "3.31.8")
		require.Equal(t, consumer.CMakeHIP, answers[1].Name)
		require.Equal(t, consumer.Unknown, answers[1].Verdict, text)
	}
}

func FuzzCMakePackage(f *testing.F) {
	fuzzFile(f, "rocm-4.5", hipPackage, append(endlessPackages, `string(REGEX REPLACE "(a)" "\\1" b [=[a]=])`+"\nif(NOT (b STREQUAL a OR 1 LESS 2))\nendif()")...)
}

func FuzzNvccProfile(f *testing.F) {
	fuzzFile(f, "cuda-usual-on-path", "/usr/local/cuda/bin/nvcc.profile", strings.Repeat("A += $(A)$(A)x\n", 99))
}

func FuzzWrapperScript(f *testing.F) {
	fuzzFile(f, "cuda-nvcc-wrapper", "/usr/local/bin/nvcc", "#!/bin/sh\nexec \"$0\" \"$@\"", "#!/bin/sh\nA=$(dirname $0); if [ -x $A ]; then exec ${A:-b}/c; fi")
}

func FuzzClangConfig(f *testing.F) {
	fuzzFile(f, "cuda-opt", "/usr/lib/llvm-22/bin/clang.cfg", "@clang.cfg", "--cuda-path='/opt/cuda' \\\n# <CFGDIR>")
}

func FuzzCMakeCache(f *testing.F) {
	f.Add("//doc\nCUDAToolkit_BIN_DIR:PATH=/opt/cuda/bin\n\"hip_DIR\":STRING='a '\n")
	f.Fuzz(func(t *testing.T, text string) {
		entries, _ := cmake.ReadCache(strings.NewReader(text))
		require.NotContains(t, entries, "")
	})
}

func FuzzDistill(f *testing.F) {
	self, err := os.ReadFile(os.Args[0])
	require.NoError(f, err)
	for _, seed := range []string{string(self[:4096]), "BC\xc0\xde", "glibc-ld.so.cache1.1", "#define CUDA_VERSION 12090\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, name := range []string{"/bin/nvcc", "/etc/ld.so.cache", "/ocml.bc", "/cuda.h", "/version.json", "/var/lib/dpkg/status"} {
			kept, _ := distill.Distiller{}.Distill(name, int64(len(content)), bytes.NewReader(content))
			require.LessOrEqual(t, len(kept), 4*distill.MaxText)
		}
	})
}
