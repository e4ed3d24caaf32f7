package images_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-containerregistry/pkg/compression"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images"
	it "github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/images/tree"
)

func gzipped(t testing.TB, parts ...[]byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	for _, part := range parts {
		w := gzip.NewWriter(&packed)
		_, err := w.Write(part)
		require.NoError(t, err)
		require.NoError(t, w.Close())
	}
	return packed.Bytes()
}

func TestEveryPlaceHoldsTheSameImage(t *testing.T) {
	origin := it.Push(t, it.Registry(t)+"/sample:1", sample(t))
	requireSample(t, read(t, origin, quick))
	for _, scheme := range []string{"oci-dir", "oci-archive", "docker-archive"} {
		t.Run(scheme, func(t *testing.T) {
			file := filepath.Join(t.TempDir(), "an image")
			it.Copy(t, origin, scheme+":"+file)
			requireSample(t, read(t, scheme+":"+file, quick))
			requireSample(t, read(t, file, quick))
			requireSample(t, read(t, it.Copy(t, file, it.Registry(t)+"/back:1"), quick))
			if scheme == "oci-dir" {
				return
			}
			archive, err := os.ReadFile(file)
			require.NoError(t, err)
			require.NoError(t, os.WriteFile(file+".gz", gzipped(t, archive), 0o644))
			requireSample(t, read(t, file+".gz", quick))
			for _, stream := range [][]byte{archive, gzipped(t, archive)} {
				piped := quick
				piped.Stdin = bytes.NewBuffer(stream)
				requireSample(t, read(t, scheme+":-", piped))
			}
			require.NoError(t, os.WriteFile(file, archive[:len(archive)/2], 0o644))
			_, err = tryRead(t, file, "", quick)
			require.Error(t, err)
		})
	}
}

// Before version 25 Docker saved plain layers in folders of their own, and a repeated one as a link.
func TestDockersOldSave(t *testing.T) {
	image := sample(t)
	layers, err := image.Layers()
	require.NoError(t, err)
	image, err = mutate.AppendLayers(image, layers[1])
	require.NoError(t, err)
	config, err := image.RawConfigFile()
	require.NoError(t, err)
	entries := []it.Entry{it.File("config.json", string(config)), it.Symlink("c/layer.tar", "../b/layer.tar")}
	for i, dir := range []string{"a", "b"} {
		plain, err := layers[i].Uncompressed()
		require.NoError(t, err)
		body, err := io.ReadAll(plain)
		require.NoError(t, err)
		entries = append(entries, it.File(dir+"/layer.tar", string(body)))
	}
	manifest, err := json.Marshal(tarball.Manifest{{Config: "config.json", Layers: []string{"a/layer.tar", "b/layer.tar", "c/layer.tar"}}})
	require.NoError(t, err)
	file := filepath.Join(t.TempDir(), "saved.tar")
	require.NoError(t, os.WriteFile(file, it.Tar(t, append(entries, it.File("manifest.json", string(manifest)))...), 0o644))
	requireSample(t, read(t, file, quick))
}

func TestEveryCompressionReadsAlike(t *testing.T) {
	archive, host := it.Tar(t, it.File("a", "text"), it.File("b", "more")), it.Registry(t)
	for name, layer := range map[string]v1.Layer{
		"zstd":  it.LayerOf(t, archive, tarball.WithCompression(compression.ZStd), tarball.WithMediaType(types.OCILayerZStd)),
		"plain": static.NewLayer(archive, types.OCIUncompressedLayer),
		// An eStargz layer is one gzip member for each file, and an empty one at the end.
		"members": it.LayerOf(t, gzipped(t, archive[:1024], archive[1024:], nil)),
	} {
		image := read(t, it.Push(t, host+"/layers:"+name, it.ImageOf(t, v1.Config{}, layer)), quick)
		assert.Equal(t, "textmore", text(t, image, "a")+text(t, image, "b"), name)
	}
}

func multiPlatform(t testing.TB) v1.ImageIndex {
	t.Helper()
	entry := func(image v1.Image, system, architecture string) mutate.IndexAddendum {
		return mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: system, Architecture: architecture}}}
	}
	arm := it.ImageFor(t, "arm64", v1.Config{}, it.LayerOf(t, it.Tar(t, it.File("arm", "yes"))))
	attestation := it.ImageFor(t, "unknown", v1.Config{}, static.NewLayer([]byte("{}"), "application/vnd.in-toto+json"))
	inner := mutate.AppendManifests(empty.Index, entry(attestation, "unknown", "unknown"), entry(arm, "linux", "arm64"), entry(sample(t), "linux", "amd64"))
	return mutate.AppendManifests(empty.Index, mutate.IndexAddendum{Add: inner})
}

func TestPlatformsOfANestedIndex(t *testing.T) {
	source := it.Push(t, it.Registry(t)+"/multi:1", multiPlatform(t))
	for _, source := range []string{source, it.Copy(t, source, "oci-archive:"+filepath.Join(t.TempDir(), "multi"))} {
		image, err := tryRead(t, source, "linux/amd64", quick)
		require.NoError(t, err)
		requireSample(t, image)
		image, err = tryRead(t, source, "linux/aarch64", quick)
		require.NoError(t, err)
		assert.Equal(t, "yes", text(t, image, "arm"))
		_, err = tryRead(t, source, "linux/ppc64le", quick)
		require.ErrorContains(t, err, "one of: linux/arm64, linux/amd64")
	}
}

func TestContentThatWasNotKeptIsFetched(t *testing.T) {
	image := read(t, it.Push(t, it.Registry(t)+"/sample:1", sample(t)), quick)
	_, err := fs.ReadFile(image.Tree, "data.big")
	require.ErrorIs(t, err, tree.ErrNotRecorded)
	for _, again := range []bool{true, false} {
		fetched, err := image.FetchMissed(t.Context())
		require.NoError(t, err)
		require.Equal(t, again, fetched)
		assert.Equal(t, "late", text(t, image, "data.big"))
	}
}

func TestLinksOfAFolderStayInsideIt(t *testing.T) {
	outside, root := t.TempDir(), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(outside, "secret"), []byte("secret"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(root, "inside"), []byte("inside"), 0o600))
	for name, target := range map[string]string{"absolute": outside, "relative": "../" + filepath.Base(outside), "up": "../../../inside", "loop": "loop"} {
		require.NoError(t, os.Symlink(target, filepath.Join(root, name)))
	}
	image := read(t, "dir:"+root, quick)
	assert.Equal(t, "inside", text(t, image, "up"))
	for _, name := range []string{"absolute/secret", "relative/secret", "loop"} {
		_, err := fs.ReadFile(image.Tree, name)
		require.ErrorIs(t, err, fs.ErrNotExist, name)
	}
}

func TestAChangeAddsOneLayerAndKeepsTheRest(t *testing.T) {
	host := it.Registry(t)
	private := it.Dir("usr/lib")
	private.Mode, private.Uid = 0o750, 7
	base, err := mutate.AppendLayers(sample(t), it.LayerOf(t, it.Tar(t, private)))
	require.NoError(t, err)
	origin := it.Push(t, host+"/base:1", base)
	var digests []string
	for range 2 {
		artifact, err := read(t, origin, quick).Apply(t.Context(), images.Change{
			Additions: []images.Addition{{Meta: tree.Meta{Kind: tree.Link, Target: "kept", Mode: 0o777}, Path: "/lib/new"}}, Env: []string{"A=2", "B=3"},
		})
		require.NoError(t, err)
		require.NoError(t, images.Write(t.Context(), images.Location{Scheme: images.Registry, Name: host + "/changed:1"}, artifact, quick))
		digests = append(digests, read(t, host+"/changed:1", quick).Digest)
	}
	assert.Len(t, slices.Compact(digests), 1)
	changed := it.Pull(t, host+"/changed:1")
	config, err := changed.ConfigFile()
	require.NoError(t, err)
	assert.Equal(t, v1.Config{Env: []string{"A=2", "B=3"}, User: "app", Labels: map[string]string{"l": "v"}, Entrypoint: []string{"/run"}}, config.Config)
	layers, err := changed.Layers()
	require.NoError(t, err)
	require.Len(t, layers, 4)
	added, err := layers[3].Uncompressed()
	require.NoError(t, err)
	archive := tar.NewReader(added)
	for _, want := range []tar.Header{{Name: "usr/", Mode: 0o755}, {Name: "usr/lib/", Mode: 0o750, Uid: 7}, {Name: "usr/lib/new", Mode: 0o777}} {
		got, err := archive.Next()
		require.NoError(t, err)
		assert.Equal(t, want, tar.Header{Name: got.Name, Mode: got.Mode, Uid: got.Uid})
	}
}

func TestNothingIsPublishedByAccident(t *testing.T) {
	for _, dest := range []string{"name:tag", "team/name:tag", "./out", "dir:out", "host:", "docker://name", "oci-archive:-"} {
		_, err := images.ParseDest(dest)
		var usage images.UsageError
		require.ErrorAs(t, err, &usage, dest)
	}
}
