package recipes_test

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/layout/layouttest"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/view"
	"github.com/gpuroot/gpuroot/recipes"
)

// baseOf is a fixture as an image in a registry, of the distribution that os-release's lines give.
func baseOf(t testing.TB, name string, osRelease ...string) recipes.Base {
	t.Helper()
	fixture := layouttest.Named(t, name)
	fixture.Text = regexp.MustCompile(`(?m)^file /etc/os-release\n(  \|.*\n)*`).ReplaceAllString(fixture.Text, "")
	fixture.Text += "elf /bin/sh\nelf /bin/ln\nelf /bin/mkdir\nelf /bin/cat\nfile /etc/os-release\n| " + strings.Join(osRelease, "\n| ")
	digest := "sha256:" + strings.Repeat("0", 64)
	return recipes.Base{System: fixture.Alone(t), Name: "example.org/base:1", Reference: "example.org/base:1@" + digest, Digest: digest}
}

var (
	sm90     = []tool.Arch{"sm_90"}
	debian13 = []string{"ID=debian", "VERSION_ID=13", "VERSION_CODENAME=trixie"}
	ubuntu20 = []string{"ID=ubuntu", "VERSION_ID=20.04", "VERSION_CODENAME=focal"}
	ubuntu24 = []string{"ID=ubuntu", "VERSION_ID=24.04", "VERSION_CODENAME=noble"}
	rocky8   = []string{"ID=rocky", `ID_LIKE="rhel centos"`, "VERSION_ID=8.10"}
	suse15   = []string{"ID=opensuse-leap", "ID_LIKE=suse", "VERSION_ID=15.6"}
)

func TestEveryDockerfilePassesBuildKitsLint(t *testing.T) {
	for _, release := range []string{"17", "18", "19", "20", "21", "22", "23", "main"} {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			for i, distro := range [][]string{debian13, ubuntu20, ubuntu24, rocky8, suse15} {
				base, archs := baseOf(t, "cuda-opt", distro...), sm90
				if release >= "19" && i%2 == 0 {
					base, archs = baseOf(t, "rocm-and-cuda", distro...), []tool.Arch{"sm_90", "gfx90a"}
				}
				base.User = []string{"", "app:100"}[i%2]
				for _, options := range []recipes.Options{
					{Source: "https://example.org/llvm.tar.xz#sha256=" + strings.Repeat("0", 64), BuildArgs: []string{"MIRROR"}, Secrets: []recipes.Secret{{ID: "login"}}},
					{Mode: recipes.Bootstrap, LinkPlugins: true, Worker: recipes.Worker{Name: "bot", UID: 1001, RenderGID: 109}},
				} {
					options.LLVM, options.Archs = release, archs
					recipe, err := recipes.New(base, options)
					require.NoError(t, err)
					for _, target := range []recipes.Target{recipes.Toolchain, recipes.CI} {
						warnings, err := recipe.Lint(t.Context(), target)
						require.NoError(t, err)
						assert.Empty(t, warnings, "%v %s", distro, target)
					}
				}
			}
		})
	}
}

func TestWhatARecipeDecides(t *testing.T) {
	for _, c := range []struct {
		distro  []string
		release string
		mode    recipes.Mode
		holds   string
	}{
		{ubuntu24, "19", recipes.Runtimes, "ubuntu 24.04 packages clang 19"},
		{ubuntu24, "22", recipes.Runtimes, "llvm-toolchain-noble-22"},
		{ubuntu20, "22", recipes.Runtimes, "cmake 3.16 is older than 3.20"},
		{rocky8, "22", recipes.Bootstrap, "python3 3.6 is older than 3.8"},
		{rocky8, "18", recipes.Bootstrap, "dnf install"},
		{suse15, "18", recipes.Bootstrap, "zypper --non-interactive install"},
		{debian13, "18", recipes.Runtimes, "set(CUDA_TOOLKIT_ROOT_DIR "},
		{debian13, "23", recipes.Runtimes, "LLVM 23 is newer than gpuroot knows"},
	} {
		recipe, err := recipes.New(baseOf(t, "cuda-vendor-devel", c.distro...), recipes.Options{LLVM: c.release, Archs: sm90})
		require.NoError(t, err)
		dockerfile, err := recipe.Dockerfile()
		require.NoError(t, err)
		assert.Equal(t, c.mode, recipe.Mode, c.holds)
		assert.Contains(t, dockerfile, c.holds)
	}
}

func TestWhatCannotWorkIsRefused(t *testing.T) {
	for _, c := range []struct{ fixture, release, arch, reason string }{
		{"cuda-vendor-runtime", "22", "sm_90", "start from a devel image"},
		{"cuda-vendor-devel", "22", "gfx90a", "needs ROCm"},
		{"cuda-vendor-devel-13", "22", "sm_70", "use another base or --arch"},
		{"cuda-vendor-devel", "17", "sm_120", "clang 17 does not know sm_120"},
		{"rocm-7-vendor", "22", "gfx1201", "lack gfx1201"},
		{"rocm-7-vendor", "17", "gfx90a", "clang 17 cannot read them"},
		{"cuda-opt", "16", "sm_90", "from 17 on"},
	} {
		_, err := recipes.New(baseOf(t, c.fixture, debian13...), recipes.Options{LLVM: c.release, Archs: []tool.Arch{tool.Arch(c.arch)}})
		var refusal recipes.Refusal
		require.ErrorAs(t, err, &refusal, c.reason)
		require.ErrorContains(t, err, c.reason)
	}
}

func TestAMDsForkIsNotTakenForUpstream(t *testing.T) {
	recipe, err := recipes.New(baseOf(t, "rocm-7-vendor", debian13...), recipes.Options{LLVM: "22", Archs: []tool.Arch{"gfx90a"}})
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(recipe.Notes), "debian 13 packages clang 22")
}

func TestTextThatARecipeCannotHoldIsRefused(t *testing.T) {
	for _, defines := range []view.Env{{"A": "b\nRUN evil"}, {"A)\nmessage(": "b"}, {"A": "\x1b[2J"}} {
		base := baseOf(t, "cuda-opt", debian13...)
		base.System.Defines = defines
		recipe, err := recipes.New(base, recipes.Options{Archs: sm90})
		if err == nil {
			_, err = recipe.Dockerfile()
		}
		var refusal recipes.Refusal
		require.ErrorAs(t, err, &refusal)
	}
}

func TestLLBStartsFromThePinnedBase(t *testing.T) {
	recipe, err := recipes.New(baseOf(t, "cuda-opt", debian13...), recipes.Options{Archs: sm90})
	require.NoError(t, err)
	var definition bytes.Buffer
	require.NoError(t, recipe.WriteLLB(t.Context(), &definition, recipes.Toolchain))
	assert.Contains(t, definition.String(), "docker-image://example.org/base:1@sha256:")
}
