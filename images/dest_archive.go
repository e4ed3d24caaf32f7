package images

import (
	"archive/tar"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

type archiveDest struct {
	location Location
	tag      name.Tag // for a Docker archive
}

func newArchiveDest(location Location) (destination, error) {
	tag, err := name.NewTag(cmp.Or(location.Tag, "gpuroot"))
	if err != nil && location.Scheme == DockerArchive {
		return nil, usagef("%q is not a name and tag", location.Tag)
	}
	return archiveDest{location: location, tag: tag}, nil
}

func (d archiveDest) check(context.Context) error {
	if info, err := os.Stat(d.location.Name); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a regular file")
	}
	return checkWritable(filepath.Dir(d.location.Name))
}

func (d archiveDest) write(ctx context.Context, artifact Artifact) error {
	if err := d.check(ctx); err != nil {
		return err
	}
	return replaceFile(ctx, d.location.Name, func(w io.Writer) error {
		if d.location.Scheme == OCIArchive {
			return writeOCIArchive(w, cmp.Or(d.location.Tag, defaultTag), artifact)
		}
		image, err := artifact.single()
		if err != nil {
			return err
		}
		return tarball.Write(d.tag, image, w)
	})
}

func writeOCIArchive(w io.Writer, tag string, artifact Artifact) error {
	archive := tar.NewWriter(w)
	add := func(name string, size int64, open opener) error {
		if err := archive.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o644}); err != nil {
			return err
		}
		return copyFrom(archive, open)
	}
	addText := func(name string, text []byte) error {
		return add(name, int64(len(text)), bytesOpener(func() ([]byte, error) { return text, nil }))
	}
	for _, dir := range []string{"blobs/", "blobs/sha256/"} { // Apptainer makes no folder that is not listed
		if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: dir, Mode: 0o755}); err != nil {
			return err
		}
	}
	top, err := layoutIndex(nil, artifact, tag)
	if err := errors.Join(err, addText(ocispec.ImageLayoutFile, []byte(layoutMarker)), addText(ocispec.ImageIndexFile, top)); err != nil {
		return err
	}
	if err := artifact.blobs(func(d v1.Descriptor, open opener) error { return add(blobPath(d.Digest), d.Size, open) }); err != nil {
		return err
	}
	return archive.Close()
}
