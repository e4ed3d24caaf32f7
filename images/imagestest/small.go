package imagestest

import (
	"archive/tar"
	"bytes"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/stretchr/testify/require"
)

// Entry is one member of a test layer.
type Entry struct {
	tar.Header

	Body string
}

// File is a regular file.
func File(name, body string) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeReg, Name: name, Mode: 0o644, Size: int64(len(body))}, Body: body}
}

// Dir is a folder.
func Dir(name string) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: 0o755}}
}

// Symlink is a symbolic link.
func Symlink(name, target string) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeSymlink, Name: name, Linkname: target, Mode: 0o777}}
}

// HardLink is a hard link to an earlier entry.
func HardLink(name, target string) Entry {
	return Entry{Header: tar.Header{Typeflag: tar.TypeLink, Name: name, Linkname: target, Mode: 0o644}}
}

// Tar packs entries.
func Tar(t require.TestingT, entries ...Entry) []byte {
	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	for _, entry := range entries {
		require.NoError(t, archive.WriteHeader(&entry.Header))
		_, err := io.WriteString(archive, entry.Body)
		require.NoError(t, err)
	}
	require.NoError(t, archive.Close())
	return buffer.Bytes()
}

// LayerOf makes a layer of an archive, compressed with gzip unless the options say otherwise.
func LayerOf(t require.TestingT, archive []byte, options ...tarball.LayerOption) v1.Layer {
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive)), nil }
	layer, err := tarball.LayerFromOpener(open, append([]tarball.LayerOption{tarball.WithMediaType(types.OCILayer)}, options...)...)
	require.NoError(t, err)
	return layer
}

// ImageOf makes a linux/amd64 image.
func ImageOf(t require.TestingT, config v1.Config, layers ...v1.Layer) v1.Image {
	return ImageFor(t, "amd64", config, layers...)
}

// ImageFor makes a Linux image for a processor.
func ImageFor(t require.TestingT, architecture string, config v1.Config, layers ...v1.Layer) v1.Image {
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(image, &v1.ConfigFile{OS: "linux", Architecture: architecture, RootFS: v1.RootFS{Type: "layers"}, Config: config})
	require.NoError(t, err)
	image, err = mutate.AppendLayers(image, layers...)
	require.NoError(t, err)
	return image
}

// Registry starts an in-process registry on loopback and returns its host. A wrapper may stand between it and its clients.
func Registry(t testing.TB, wrappers ...func(http.Handler) http.Handler) string {
	t.Helper()
	handler := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	for _, wrap := range wrappers {
		handler = wrap(handler)
	}
	server := httptest.NewServer(handler)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return strings.TrimPrefix(server.URL, "http://")
}

// Push puts an image or index in a registry, and returns the reference.
func Push(t testing.TB, reference string, artifact remote.Taggable) string {
	t.Helper()
	ref, err := name.ParseReference(reference)
	require.NoError(t, err)
	require.NoError(t, remote.Push(ref, artifact, remote.WithContext(t.Context())))
	return reference
}

// Pull reads an image from a registry.
func Pull(t testing.TB, reference string) v1.Image {
	t.Helper()
	ref, err := name.ParseReference(reference)
	require.NoError(t, err)
	image, err := remote.Image(ref, remote.WithContext(t.Context()))
	require.NoError(t, err)
	return image
}

// KeepText is a distiller that keeps the first kilobyte of any file, and wants those whose name does not end in ".big".
type KeepText struct {
	Revision string
}

// Version implements tree.Distiller.
func (k KeepText) Version() string { return "text" + k.Revision }

// Wants implements tree.Distiller.
func (KeepText) Wants(name string, _ fs.FileMode) bool { return !strings.HasSuffix(name, ".big") }

// Distill implements tree.Distiller.
func (KeepText) Distill(_ string, _ int64, r io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(r, 1024))
}
