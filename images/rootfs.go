package images

import (
	"context"
	"io"
	"os"
	"runtime"

	"github.com/containerd/containerd/v2/pkg/archive"
	"github.com/google/go-containerregistry/pkg/v1/types"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/gpuroot/gpuroot/images/index"
	"github.com/gpuroot/gpuroot/images/tree"
)

// rootfs is a source that has files but no layers.
type rootfs struct {
	tree     *tree.Tree
	env      []string
	platform string
	open     func(name string) (io.ReadCloser, error)
	// pack writes the files as one layer. It is nil where they cannot become an image.
	pack func(context.Context, io.Writer) error
}

func openDir(_ context.Context, location Location, options Options) (content, error) {
	files, err := tree.FromDisk(location.Name, options.Distiller)
	pack := func(ctx context.Context, w io.Writer) error { return archive.WriteDiff(ctx, w, "", location.Name) }
	open := func(name string) (io.ReadCloser, error) { return os.OpenInRoot(location.Name, name[1:]) }
	return content{rootfs: &rootfs{tree: files, open: open, pack: pack}}, err
}

func openHost(_ context.Context, _ Location, options Options) (content, error) {
	if runtime.GOOS != "linux" {
		return content{}, usagef("host: needs Linux")
	}
	files, err := tree.FromDisk("/", options.Distiller)
	return content{rootfs: &rootfs{tree: files, open: func(name string) (io.ReadCloser, error) { return os.Open(name) }, env: os.Environ(), platform: "linux/" + runtime.GOARCH}}, err
}

func (r *rootfs) read(source *Source, platform string) (*Image, error) {
	if r.platform != "" {
		have, err := v1.ParsePlatform(r.platform)
		if err != nil {
			return nil, err
		}
		if _, err := choose([]variant{{platform: *have}}, platform); err != nil {
			return nil, err
		}
		platform = r.platform
	}
	return &Image{Source: source, Platform: platform, Env: r.env, Tree: r.tree}, nil
}

// asImage packs a root file system as an image of one layer, in a temporary file that the source closes.
func (img *Image) asImage(ctx context.Context) (v1.Image, error) {
	source := img.Source
	if source.rootfs == nil {
		return img.image, nil
	}
	if source.rootfs.pack == nil {
		return nil, usagef("%s cannot be written as an image", source.Location)
	}
	platform, err := v1.ParsePlatform(img.Platform)
	if err != nil || platform.Architecture == "" {
		return nil, usagef("the processor of %s is not known; pass --platform", source.Location)
	}
	packed, err := spool(ctx, func(w io.Writer) error { return source.rootfs.pack(ctx, w) })
	if err != nil {
		return nil, err
	}
	source.closers = append(source.closers, packed)
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(io.NewSectionReader(packed, 0, index.MaxUnpacked)), nil
	}, tarball.WithMediaType(types.OCILayer))
	if err != nil {
		return nil, err
	}
	image, err := mutate.ConfigFile(mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON), &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, Variant: platform.Variant,
		RootFS: v1.RootFS{Type: "layers"}, Config: v1.Config{Env: img.Env},
	})
	if err != nil {
		return nil, err
	}
	return mutate.AppendLayers(image, layer)
}
