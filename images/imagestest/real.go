package imagestest

import (
	"crypto/sha256"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images"
)

// Real is the OCI folder of the image that testdata/images/NAME.image defines, in lines of "layer NAME" and "env NAME=VALUE".
func Real(t testing.TB, name string) string {
	t.Helper()
	definition, err := os.ReadFile(Testdata("images/" + name + ".image"))
	require.NoError(t, err)
	var archives []string
	var config v1.Config
	for line := range strings.Lines(string(definition)) {
		switch keyword, value, _ := strings.Cut(strings.TrimSpace(line), " "); keyword {
		case "layer":
			archives = append(archives, Layer(t, value))
		case "env":
			config.Env = append(config.Env, value)
		}
	}
	return Keep(t, fmt.Sprintf("%s-%.4x.oci", name, sha256.Sum256(fmt.Append(nil, archives, config.Env))), func(out string) {
		var layers []v1.Layer
		for _, archive := range archives {
			packed := Keep(t, filepath.Base(archive)+".gz", func(out string) { Run(t, "igzip", "-1", "-n", "-o", out, archive) })
			layer, err := tarball.LayerFromFile(packed, tarball.WithMediaType(types.OCILayer))
			require.NoError(t, err)
			layers = append(layers, layer)
		}
		folder, err := layout.Write(out, empty.Index)
		require.NoError(t, err)
		require.NoError(t, folder.AppendImage(ImageOf(t, config, layers...)))
	})
}

// Copy copies an image between any two places, and returns where it went.
func Copy(t testing.TB, from, to string) string {
	t.Helper()
	origin, err := images.ParseSource(from)
	require.NoError(t, err)
	source, err := images.Open(t.Context(), origin, images.Options{})
	require.NoError(t, err)
	defer source.Close()
	artifact, err := source.With(nil)
	require.NoError(t, err)
	dest, err := images.ParseDest(to)
	require.NoError(t, err)
	require.NoError(t, images.Write(t.Context(), dest, artifact, images.Options{}))
	return to
}

// FreeAddress is a loopback address that nothing listens on.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Serve starts a server, waits until it takes connections at an address, and stops it when the test ends.
func Serve(t testing.TB, command *exec.Cmd, network, address string) {
	t.Helper()
	logName := filepath.Join(t.TempDir(), "log")
	logFile, err := os.Create(logName)
	require.NoError(t, err)
	command.Stdout, command.Stderr = logFile, logFile
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 20 * time.Second
	require.NoError(t, command.Start())
	t.Cleanup(func() {
		_ = command.Wait() // the test's context has ended it
		_ = logFile.Close()
	})
	for range 1200 {
		if connection, err := new(net.Dialer).DialContext(t.Context(), network, address); err == nil {
			require.NoError(t, connection.Close())
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	printed, _ := os.ReadFile(logName)
	t.Fatalf("%s did not start: %s", command.Path, printed)
}

// RealRegistry starts the Distribution registry on loopback for the length of the test, and returns its host.
func RealRegistry(t testing.TB) string {
	t.Helper()
	address, dir := FreeAddress(t), t.TempDir()
	config := filepath.Join(dir, "config.yml")
	settings := fmt.Sprintf("version: 0.1\nlog: {level: error, accesslog: {disabled: true}}\nstorage: {filesystem: {rootdirectory: %q}}\nhttp: {addr: %q}\n", dir, address)
	require.NoError(t, os.WriteFile(config, []byte(settings), 0o600))
	Serve(t, exec.CommandContext(t.Context(), "docker-registry", "serve", config), "tcp", address)
	return address
}
