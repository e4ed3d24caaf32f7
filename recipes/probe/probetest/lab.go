// Package probetest runs the real CMake, clang and loader on a layout. The layout is filled with real files by the
// planner of "gpuroot repro", and laid over a Debian root in a private mount and network namespace, which needs root.
package probetest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/distill"
	"github.com/gpuroot/gpuroot/layout/repro"
	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/view"
	"github.com/gpuroot/gpuroot/recipes/probe"
)

// Lab is a root file system with real compilers, and donors of real toolkits.
type Lab struct {
	base   *repro.Donor
	donors []*repro.Donor
}

// New builds the lab, or finds it in the cache.
func New(t testing.TB) *Lab {
	t.Helper()
	donor := func(dir string) *repro.Donor {
		files, err := tree.FromDisk(dir, distill.Distiller{})
		require.NoError(t, err)
		return repro.NewDonor(dir, view.System{Tree: files})
	}
	return &Lab{
		base:   donor(imagestest.Files(t, "debian12-lab")),
		donors: []*repro.Donor{donor(imagestest.Files(t, "cuda-12.9-opt")), donor(imagestest.Folder(t, "rocm-parts"))},
	}
}

const enter = `set -e
work=$1 base=$2 cache=$3 loader_dirs=$4
shift 4
mount -t overlay overlay -o "lowerdir=$work/layout:$base,upperdir=$work/upper,workdir=$work/work" "$work/root"
mount -t proc proc "$work/root/proc"
mount --bind /dev/null "$work/root/dev/null"
mount -t tmpfs tmpfs "$work/root/tmp"
mkdir "$work/root/lab"
mount --bind -o ro "$cache" "$work/root/lab"
[ -z "$loader_dirs" ] || chroot "$work/root" /sbin/ldconfig -X $loader_dirs
exec chroot "$work/root" /usr/bin/env -i "$@" /bin/sh -s`

// Ask runs a suite's probes on a system. Each CMake answer is put to the release that it was predicted for.
func (l *Lab) Ask(t testing.TB, system view.System, suite probe.Suite) []probe.Result {
	t.Helper()
	suite.Answers, suite.Defines = slices.Clone(suite.Answers), system.Cache.With(system.Defines).Settings()
	for i, answer := range suite.Answers {
		if answer.Name.RunsInCMake() {
			suite.Answers[i].Tool = "/lab/" + filepath.Base(imagestest.Folder(t, "conda", "cmake", answer.Version.String())) + "/bin/cmake"
		}
	}
	script, err := suite.Script()
	require.NoError(t, err)
	results, err := suite.Parse(l.Run(t, system, script))
	require.NoError(t, err)
	return results
}

// Run runs a script on a system, and returns what it printed.
func (l *Lab) Run(t testing.TB, system view.System, script string) string {
	t.Helper()
	plan, err := repro.New(&snapshot.Snapshot{System: system}, l.base, l.donors...)
	require.NoError(t, err)
	work, err := os.MkdirTemp(imagestest.CacheDir(t), "scratch-") //nolint:usetesting // on the donors' disk, for hard links
	require.NoError(t, err)
	defer os.RemoveAll(work)
	for _, dir := range []string{"layout", "upper", "work", "root"} {
		require.NoError(t, os.Mkdir(filepath.Join(work, dir), 0o755))
	}
	for _, part := range plan.Parts {
		require.NoError(t, place(filepath.Join(work, "layout", part.Path), part))
	}
	env := view.Env{"PATH": view.DefaultPath}.With(system.Env).Settings()
	args := []string{"--mount", "--net", "sh", "-c", enter, "enter", work, l.base.Name, imagestest.CacheDir(t), strings.Join(plan.LoaderDirs, " "), probe.MachineFormat}
	command := exec.CommandContext(t.Context(), "unshare", append(args, env...)...)
	command.Stdin = strings.NewReader("{\n" + script + "\n} </dev/null")
	printed, _ := command.CombinedOutput() // the probes exit 1 for a failing tool
	return string(printed)
}

func place(name string, part repro.Part) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	switch {
	case part.Kind == tree.Dir:
		return os.MkdirAll(name, part.Mode)
	case part.Kind == tree.Link:
		return os.Symlink(part.Target, name)
	case part.Donor == nil:
		return os.WriteFile(name, part.Text, part.Mode)
	case part.Text == nil:
		return os.Link(filepath.Join(part.Donor.Name, part.From), name)
	}
	rest, err := os.ReadFile(filepath.Join(part.Donor.Name, part.From))
	if err != nil {
		return err
	}
	return os.WriteFile(name, slices.Concat(part.Text, rest), part.Mode)
}
