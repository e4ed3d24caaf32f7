package images_test

import (
	"io/fs"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images"
	it "github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/images/registry"
)

var quick = images.Options{Distiller: it.KeepText{}, Patience: registry.Patience{Stall: 2 * time.Second, Backoff: time.Millisecond}}

func tryRead(t testing.TB, source, platform string, options images.Options) (*images.Image, error) {
	t.Helper()
	location, err := images.ParseSource(source)
	if err != nil {
		return nil, err
	}
	opened, err := images.Open(t.Context(), location, options)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { require.NoError(t, opened.Close()) })
	return opened.Read(t.Context(), platform)
}

func read(t testing.TB, source string, options images.Options) *images.Image {
	t.Helper()
	image, err := tryRead(t, source, "", options)
	require.NoError(t, err)
	return image
}

func text(t testing.TB, image *images.Image, name string) string {
	t.Helper()
	content, err := fs.ReadFile(image.Tree, name)
	require.NoError(t, err)
	return string(content)
}

// sample has two layers, of which the second changes and removes files of the first.
func sample(t testing.TB) v1.Image {
	t.Helper()
	return it.ImageOf(t, v1.Config{Env: []string{"A=1"}, User: "app", Labels: map[string]string{"l": "v"}, Entrypoint: []string{"/run"}},
		it.LayerOf(t, it.Tar(t, it.File("usr/lib/old", "old"), it.File("usr/lib/kept", "first"), it.Symlink("lib", "usr/lib"))),
		it.LayerOf(t, it.Tar(t, it.File("usr/lib/.wh.old", ""), it.File("usr/lib/kept", "second"), it.File("data.big", "late"))))
}

func requireSample(t testing.TB, image *images.Image) {
	t.Helper()
	require.Equal(t, "second", text(t, image, "lib/kept"))
	_, err := image.Tree.Lookup("/lib/old")
	require.ErrorIs(t, err, fs.ErrNotExist)
	require.Contains(t, image.Env, "A=1")
	require.Equal(t, "linux/amd64", image.Platform)
}
