// Package buildkittest starts a real buildkitd for tests.
package buildkittest

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/recipes/buildkit"
)

// Shared starts a buildkitd whose cache lasts from one test to the next, and returns its address. Tests take turns with it.
func Shared(t testing.TB) string {
	t.Helper()
	state := filepath.Join(imagestest.CacheDir(t), "buildkit")
	turn := flock.New(state + ".lock")
	require.NoError(t, turn.Lock())
	t.Cleanup(func() { require.NoError(t, turn.Close()) })
	return start(t, state, "--oci-worker-gc-keepstorage=12000")
}

// Fresh starts a buildkitd with an empty cache.
func Fresh(t testing.TB) string {
	t.Helper()
	return start(t, t.TempDir())
}

func start(t testing.TB, state string, flags ...string) string {
	t.Helper()
	program, err := exec.LookPath("buildkitd")
	require.NoError(t, err, "make tools installs it")
	daemon, err := buildkit.Start(t.Context(), program, state, flags...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, daemon.Stop()) })
	return daemon.Address
}
