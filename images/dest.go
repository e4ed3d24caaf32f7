package images

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/google/go-containerregistry/pkg/name"
)

// destination is one kind of place that takes an image.
type destination interface {
	// check finds out, before long work, whether write can succeed.
	check(context.Context) error
	// write leaves what was there as it was unless it succeeds.
	write(context.Context, Artifact) error
}

func destinationOf(location Location, options Options) (destination, error) {
	switch location.Scheme {
	case Registry:
		client, err := options.client(location)
		return registryDest{client: client}, err
	case Docker, Podman:
		return newDaemonDest(location)
	case OCIDir:
		return ociDirDest{location: location, options: options}, nil
	case OCIArchive, DockerArchive:
		return newArchiveDest(location)
	default:
		return nil, usagef("an image cannot be written to %s", location)
	}
}

// CheckDest finds out whether an image could be written to a location, and changes nothing there.
func CheckDest(ctx context.Context, location Location, options Options) error {
	dest, err := destinationOf(location, options)
	if err == nil {
		err = dest.check(ctx)
	}
	if err != nil {
		return fmt.Errorf("cannot write to %s: %w", location, err)
	}
	return nil
}

// Write stores an artifact at a location. If it fails or is interrupted, what was there stays as it was.
func Write(ctx context.Context, location Location, artifact Artifact, options Options) error {
	dest, err := destinationOf(location, options)
	if err == nil {
		err = dest.write(ctx, artifact)
	}
	if err != nil {
		return fmt.Errorf("writing %s: %w", location, err)
	}
	return nil
}

// Overwrites reports whether writing to dest would replace the image that source names.
func Overwrites(source, dest Location) bool {
	switch source.Scheme {
	case Registry, Docker, Podman:
		from, fromErr := name.ParseReference(source.Name)
		to, toErr := name.ParseReference(dest.Name)
		return source.Scheme == dest.Scheme && fromErr == nil && toErr == nil && from.Name() == to.Name()
	default:
		from, fromErr := os.Stat(source.Name)
		to, toErr := os.Stat(dest.Name)
		otherTag := dest.Scheme == OCIDir && source.Tag != "" && dest.Tag != "" && source.Tag != dest.Tag
		return fromErr == nil && toErr == nil && os.SameFile(from, to) && !otherTag
	}
}

// opener gives a blob's bytes.
type opener = func() (io.ReadCloser, error)

func bytesOpener(get func() ([]byte, error)) opener {
	return func() (io.ReadCloser, error) {
		content, err := get()
		return io.NopCloser(bytes.NewReader(content)), err
	}
}

func copyFrom(w io.Writer, open opener) error {
	blob, err := open()
	if err != nil {
		return err
	}
	defer blob.Close()
	_, err = io.Copy(w, blob)
	return err
}
