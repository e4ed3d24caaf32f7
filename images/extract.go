package images

import (
	"context"
	"fmt"
	"io"
	"io/fs"

	"github.com/gpuroot/gpuroot/images/index"
	"github.com/gpuroot/gpuroot/images/tree"
)

// Blob is a file's own bytes.
type Blob struct {
	Size int64
	Open func() (io.ReadCloser, error)
}

// Extract makes files of the image readable, until its source is closed. It takes one more pass over each of their layers.
func (img *Image) Extract(ctx context.Context, names []string) (map[string]*Blob, error) {
	blobs := map[string]*Blob{}
	wanted := map[tree.Place]*Blob{}
	for _, name := range names {
		found, err := img.Tree.Resolve(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if root := img.Source.rootfs; root != nil {
			blobs[name] = &Blob{Size: found.Size, Open: func() (io.ReadCloser, error) { return root.open(found.Path) }}
		} else if blobs[name] = wanted[found.Origin]; blobs[name] == nil {
			blobs[name] = &Blob{Size: found.Size}
			wanted[found.Origin] = blobs[name]
		}
	}
	if len(wanted) == 0 {
		return blobs, nil
	}
	copier := &copier{}
	var err error
	if copier.file, err = spool(ctx, func(io.Writer) error { return nil }); err != nil {
		return nil, err
	}
	img.Source.closers = append(img.Source.closers, copier.file)
	for layer := range layersOf(wanted) {
		if _, err := img.scan(ctx, layer-1, copier, func(position int, _ *index.Entry) bool {
			copier.next = wanted[tree.Place{Layer: layer, Position: position}]
			return copier.next != nil
		}); err != nil {
			return nil, fmt.Errorf("reading %s: %w", img.Source.Location, err)
		}
	}
	return blobs, nil
}

func layersOf[T any](places map[tree.Place]T) map[int]bool {
	layers := map[int]bool{}
	for place := range places {
		layers[place.Layer] = true
	}
	return layers
}

// copier stands in for a distiller, and appends each file that it is handed to a temporary one.
type copier struct {
	file interface {
		io.WriteCloser
		io.ReaderAt
	}
	length int64
	next   *Blob
}

func (*copier) Version() string                { return "" }
func (*copier) Wants(string, fs.FileMode) bool { return true }

func (c *copier) Distill(_ string, size int64, r io.Reader) ([]byte, error) {
	start := c.length
	c.length += size
	c.next.Open = func() (io.ReadCloser, error) { return io.NopCloser(io.NewSectionReader(c.file, start, size)), nil }
	_, err := io.CopyN(c.file, r, size)
	return nil, err
}
