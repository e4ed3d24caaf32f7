package images

import (
	"cmp"
	"context"

	"github.com/gpuroot/gpuroot/images/registry"
)

func (o Options) client(location Location) (*registry.Client, error) {
	return registry.New(location.Name, o.Insecure, cmp.Or(o.Patience, registry.DefaultPatience))
}

func openRegistry(ctx context.Context, location Location, options Options) (content, error) {
	client, err := options.client(location)
	if err != nil {
		return content{}, err
	}
	descriptor, err := client.Get(ctx)
	if err != nil {
		return content{}, err
	}
	opened := content{blobs: client.Blob}
	if descriptor.MediaType.IsIndex() {
		opened.index, err = descriptor.ImageIndex()
	} else {
		opened.image, err = descriptor.Image()
	}
	return opened, err
}

type registryDest struct {
	client *registry.Client
}

func (d registryDest) check(ctx context.Context) error { return d.client.CheckPush(ctx) }

func (d registryDest) write(ctx context.Context, artifact Artifact) error {
	return d.client.Push(ctx, artifact.manifest())
}
