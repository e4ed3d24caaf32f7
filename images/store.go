package images

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// maxDocument bounds a manifest or configuration.
const maxDocument = 16 << 20

// store presents local blobs as go-containerregistry's images and indexes. Unlike that library's own readers,
// it checks every digest and never compresses a layer to learn one.
type store func(v1.Descriptor) (io.ReadCloser, error)

func newStore(ctx context.Context, open blobOpener) store {
	return func(d v1.Descriptor) (io.ReadCloser, error) { return openVerified(ctx, open, d) }
}

func (s store) document(d v1.Descriptor) ([]byte, error) {
	if d.Size > maxDocument {
		return nil, fmt.Errorf("%s is larger than %d MiB, the limit for a manifest or configuration", d.Digest, maxDocument>>20)
	}
	blob, err := s(d)
	if err != nil {
		return nil, err
	}
	defer blob.Close()
	return io.ReadAll(blob)
}

func (s store) image(d v1.Descriptor) (v1.Image, error) {
	raw, err := s.document(d)
	if err != nil {
		return nil, err
	}
	return s.imageOf(raw, d.MediaType)
}

func (s store) imageOf(raw []byte, mediaType types.MediaType) (v1.Image, error) {
	manifest, err := v1.ParseManifest(bytes.NewReader(raw))
	if err != nil {
		return nil, err
	}
	config, err := s.document(manifest.Config)
	if err != nil {
		return nil, err
	}
	return partial.CompressedToImage(&storedImage{stored: stored{s, raw, mediaType}, config: config, manifest: manifest})
}

func (s store) index(d v1.Descriptor) (v1.ImageIndex, error) {
	raw, err := s.document(d)
	if err != nil {
		return nil, err
	}
	return &storedIndex{stored{s, raw, d.MediaType}}, nil
}

type stored struct {
	store     store
	raw       []byte
	mediaType types.MediaType
}

func (s *stored) RawManifest() ([]byte, error)        { return s.raw, nil }
func (s *stored) MediaType() (types.MediaType, error) { return s.mediaType, nil }

type storedImage struct {
	stored

	config   []byte
	manifest *v1.Manifest
}

func (i *storedImage) RawConfigFile() ([]byte, error) { return i.config, nil }

func (i *storedImage) LayerByDigest(digest v1.Hash) (partial.CompressedLayer, error) {
	d, err := described(append(slices.Clip(i.manifest.Layers), i.manifest.Config), digest)
	return &storedBlob{store: i.store, descriptor: d}, err
}

type storedBlob struct {
	store      store
	descriptor v1.Descriptor
}

func (b *storedBlob) Digest() (v1.Hash, error)            { return b.descriptor.Digest, nil }
func (b *storedBlob) Size() (int64, error)                { return b.descriptor.Size, nil }
func (b *storedBlob) MediaType() (types.MediaType, error) { return b.descriptor.MediaType, nil }
func (b *storedBlob) Compressed() (io.ReadCloser, error)  { return b.store(b.descriptor) }
func (b *storedBlob) Descriptor() (*v1.Descriptor, error) { return &b.descriptor, nil }

type storedIndex struct {
	stored
}

func (x *storedIndex) Digest() (v1.Hash, error) { return partial.Digest(x) }
func (x *storedIndex) Size() (int64, error)     { return int64(len(x.raw)), nil }

func (x *storedIndex) IndexManifest() (*v1.IndexManifest, error) {
	return v1.ParseIndexManifest(bytes.NewReader(x.raw))
}

func (x *storedIndex) Image(digest v1.Hash) (v1.Image, error) {
	d, err := x.child(digest)
	if err != nil {
		return nil, err
	}
	return x.store.image(d)
}

func (x *storedIndex) ImageIndex(digest v1.Hash) (v1.ImageIndex, error) {
	d, err := x.child(digest)
	if err != nil {
		return nil, err
	}
	return x.store.index(d)
}

func (x *storedIndex) child(digest v1.Hash) (v1.Descriptor, error) {
	manifest, err := x.IndexManifest()
	if err != nil {
		return v1.Descriptor{}, err
	}
	return described(manifest.Manifests, digest)
}

func described(all []v1.Descriptor, digest v1.Hash) (v1.Descriptor, error) {
	for _, d := range all {
		if d.Digest == digest {
			return d, nil
		}
	}
	return v1.Descriptor{}, fmt.Errorf("%s is not in the manifest", digest)
}
