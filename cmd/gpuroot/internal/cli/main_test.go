package cli_test

import (
	"os"
	"testing"
)

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "gpuroot-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	// Nothing of the machine's own is reached: no cache, login, builder or daemon.
	for name, value := range map[string]string{
		"GPUROOT_CACHE_DIR": dir, "DOCKER_CONFIG": dir, "BUILDKIT_HOST": "", "DOCKER_HOST": "unix://" + dir + "/no-docker",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
