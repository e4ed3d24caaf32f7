package images

import (
	"archive/tar"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/containerd/log"

	"github.com/gpuroot/gpuroot/images/sif"
	"github.com/gpuroot/gpuroot/images/tree"
)

func openSIF(ctx context.Context, location Location, options Options) (content, error) {
	if location.Name == Stdin {
		return content{}, usagef("a SIF file cannot be read from standard input; pass its path")
	}
	f, err := os.Open(location.Name)
	if err != nil {
		return content{}, err
	}
	image, err := sif.Read(f, options.Distiller)
	if err != nil {
		return content{}, errors.Join(err, f.Close())
	}
	root := &rootfs{tree: image.Tree, open: image.Open}
	if image.Architecture != "unknown" {
		root.platform = "linux/" + image.Architecture
	}
	var passedOver []string
	if root.env, passedOver = sif.Env(image.Tree); len(passedOver) > 0 {
		log.G(ctx).Warnf("these environment scripts run commands, which are not followed: %s; pass what they set with --env", strings.Join(passedOver, ", "))
	}
	root.pack = func(_ context.Context, w io.Writer) error { return root.packTree(w) }
	return content{rootfs: root, closers: []io.Closer{f}}, nil
}

// packTree writes the tree as a tar archive.
func (r *rootfs) packTree(w io.Writer) (err error) {
	archive := tar.NewWriter(w)
	r.tree.Walk("/", func(found tree.Found) bool {
		if err != nil || found.Kind == tree.Special {
			return false
		}
		entry := Addition{Meta: found.Meta}
		if found.Kind == tree.File {
			entry.Rest = &Blob{Size: found.Size, Open: func() (io.ReadCloser, error) { return r.open(found.Path) }}
		}
		err = writeEntry(archive, found.Path, entry)
		return true
	})
	return errors.Join(err, archive.Close())
}
