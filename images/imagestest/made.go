// Package imagestest supplies tests with images: small ones built in memory, and real ones built from packages
// by the scripts in testdata/images and kept between runs. A missing tool fails the test; nothing is skipped.
package imagestest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// Testdata is the path of a file in the project's testdata folder.
func Testdata(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(here, "../../../testdata", name)
}

// CacheDir is where real images, sources and tools are kept between runs.
func CacheDir(t testing.TB) string {
	t.Helper()
	home, err := os.UserCacheDir()
	require.NoError(t, err)
	dir := cmp.Or(os.Getenv("GPUROOT_TEST_CACHE"), filepath.Join(home, "gpuroot-test"))
	require.NoError(t, os.MkdirAll(dir, 0o755))
	return dir
}

// Run runs a program and returns what it printed. It fails the test if the program does.
func Run(t testing.TB, program string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), program, args...).CombinedOutput()
	require.NoError(t, err, "%s %s\n%s", program, strings.Join(args, " "), output)
	return string(output)
}

// Keep returns the cached file or folder of that name, and has fill make it first if there is none.
// Test processes that want the same thing wait for each other.
func Keep(t testing.TB, name string, fill func(out string)) string {
	t.Helper()
	kept := filepath.Join(CacheDir(t), name)
	lock := flock.New(kept + ".lock")
	require.NoError(t, lock.Lock())
	defer lock.Close()
	if _, err := os.Stat(kept); err != nil {
		t.Logf("making %s", name)
		partial := filepath.Join(CacheDir(t), "partial-"+name)
		require.NoError(t, os.RemoveAll(partial))
		fill(partial)
		require.NoError(t, os.Rename(partial, kept))
	}
	return kept
}

var needsLine = regexp.MustCompile(`(?m)^# needs: (\S+)$`)

// made runs a script of testdata/images in an empty folder, to make $OUT. A change to the script makes it anew.
// A line "# needs: LAYER" gives it that layer's files in $NEEDED.
func made(t testing.TB, script, suffix string, args ...string) string {
	t.Helper()
	file := Testdata("images/" + script + ".sh")
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	name := strings.Join(append([]string{filepath.Base(script)}, args...), "-")
	return Keep(t, fmt.Sprintf("%s-%.4x%s", name, sha256.Sum256(text), suffix), func(out string) {
		scratch, err := os.MkdirTemp(CacheDir(t), "scratch-") //nolint:usetesting // on the cache's disk, for hard links
		require.NoError(t, err)
		defer os.RemoveAll(scratch)
		command := exec.CommandContext(t.Context(), "bash", append([]string{"-euo", "pipefail", file}, args...)...)
		command.Dir, command.Env = scratch, append(os.Environ(), "OUT="+out)
		if m := needsLine.FindSubmatch(text); m != nil {
			command.Env = append(command.Env, "NEEDED="+Files(t, string(m[1])))
		}
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s: %s", script, output)
	})
}

// Folder is what a script in testdata/images/folders makes, such as Folder(t, "llvm", "22").
func Folder(t testing.TB, name string, args ...string) string {
	t.Helper()
	return made(t, "folders/"+name, "", args...)
}

// Layer is the tar archive that a script in testdata/images/layers makes.
func Layer(t testing.TB, name string) string {
	t.Helper()
	return made(t, "layers/"+name, ".tar")
}

// Files is that layer, unpacked. Tests must not change it.
func Files(t testing.TB, layer string) string {
	t.Helper()
	archive := Layer(t, layer)
	return Keep(t, strings.TrimSuffix(filepath.Base(archive), ".tar"), func(out string) {
		require.NoError(t, os.Mkdir(out, 0o755))
		Run(t, "tar", "--extract", "--file", archive, "--directory", out)
	})
}
