package images

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/renameio/v2"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

const (
	layoutMarker = `{"imageLayoutVersion":"1.0.0"}`
	defaultTag   = "latest"
)

// ociDirDest adds an image to an OCI folder. Blobs go first and the index last, each by a rename.
type ociDirDest struct {
	location Location
	options  Options
}

func (d ociDirDest) check(context.Context) error {
	entries, err := os.ReadDir(d.location.Name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(entries) > 0 && !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ocispec.ImageLayoutFile }) {
		return usagef("the folder has other files and is not an OCI layout")
	}
	dir := filepath.Clean(d.location.Name)
	for _, err := os.Stat(dir); err != nil && dir != filepath.Dir(dir); _, err = os.Stat(dir) {
		dir = filepath.Dir(dir)
	}
	return checkWritable(dir)
}

func (d ociDirDest) write(ctx context.Context, artifact Artifact) error {
	if err := d.check(ctx); err != nil {
		return err
	}
	if err := d.writeFile(ctx, ocispec.ImageLayoutFile, bytesOpener(func() ([]byte, error) { return []byte(layoutMarker), nil })); err != nil {
		return err
	}
	err := artifact.blobs(func(blob v1.Descriptor, open opener) error {
		if info, err := os.Stat(filepath.Join(d.location.Name, blobPath(blob.Digest))); err == nil && info.Size() == blob.Size {
			return nil
		}
		return d.writeFile(ctx, blobPath(blob.Digest), func() (io.ReadCloser, error) {
			r, err := open()
			if err != nil {
				return nil, err
			}
			return watchedBlob{ReadCloser: d.options.watch(fmt.Sprintf("writing %.12s", blob.Digest.Hex), blob.Size, r), blob: r}, nil
		})
	})
	if err != nil {
		return err
	}
	return d.tag(ctx, artifact)
}

type watchedBlob struct {
	io.ReadCloser

	blob io.Closer
}

func (w watchedBlob) Close() error { return errors.Join(w.ReadCloser.Close(), w.blob.Close()) }

// tag names the artifact in the index, under a lock, since other processes may be adding other tags.
func (d ociDirDest) tag(ctx context.Context, artifact Artifact) error {
	lock := flock.New(d.location.Name, flock.SetFlag(os.O_RDONLY))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	dir := os.DirFS(d.location.Name)
	top, err := readJSON[v1.IndexManifest](func(name string) (io.ReadCloser, error) { return dir.Open(name) }, ocispec.ImageIndexFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	tag := cmp.Or(d.location.Tag, defaultTag)
	others := slices.DeleteFunc(top.Manifests, func(old v1.Descriptor) bool {
		return cmp.Or(old.Annotations[ocispec.AnnotationRefName], defaultTag) == tag
	})
	return d.writeFile(ctx, ocispec.ImageIndexFile, bytesOpener(func() ([]byte, error) { return layoutIndex(others, artifact, tag) }))
}

func layoutIndex(others []v1.Descriptor, artifact Artifact, tag string) ([]byte, error) {
	self, err := partial.Descriptor(artifact.manifest())
	if err != nil {
		return nil, err
	}
	tagged := v1.Descriptor{
		MediaType: self.MediaType, Size: self.Size, Digest: self.Digest,
		Annotations: map[string]string{ocispec.AnnotationRefName: tag},
	}
	return json.Marshal(v1.IndexManifest{SchemaVersion: 2, MediaType: types.OCIImageIndex, Manifests: append(others, tagged)})
}

func (d ociDirDest) writeFile(ctx context.Context, name string, open opener) error {
	name = filepath.Join(d.location.Name, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return replaceFile(ctx, name, func(w io.Writer) error { return copyFrom(w, open) })
}

// replaceFile puts a file in place only once it is whole.
func replaceFile(ctx context.Context, name string, fill func(io.Writer) error) error {
	pending, err := renameio.NewPendingFile(name, renameio.WithTempDir(filepath.Dir(name)), renameio.WithPermissions(0o644))
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // does nothing after a replace
	if err := fill(bounded(ctx, pending)); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

func checkWritable(dir string) error {
	probe, err := os.CreateTemp(dir, ".gpuroot-")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
