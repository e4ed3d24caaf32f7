package images

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/containerd/log"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/klauspost/readahead"
	"golang.org/x/sync/singleflight"

	"github.com/gpuroot/gpuroot/images/index"
	"github.com/gpuroot/gpuroot/images/tree"
)

// inFlight lets images that are read side by side share the layers that they have in common.
var inFlight singleflight.Group

// index returns the entries of layer i, from the cache or else from the layer.
func (img *Image) index(ctx context.Context, i int) (index.Layer, error) {
	options := img.Source.options
	cache := index.Cache{Dir: options.CacheDir}
	key := index.Key(img.Layers[i].Digest.String(), options.Distiller.Version())
	load := func() (index.Layer, error) {
		if layer, ok := cache.Load(key); ok {
			log.G(ctx).Debugf("layer %s is in the cache", img.Layers[i].Digest)
			return layer, nil
		}
		layer, err := img.scan(ctx, i, options.Distiller, func(_ int, e *index.Entry) bool { return options.Distiller.Wants(e.Path, e.Mode) })
		if err != nil {
			return nil, err
		}
		if err := cache.Store(key, layer); err != nil {
			log.G(ctx).Warnf("the layer's index was not cached: %v", err)
		}
		return layer, nil
	}
	mine := false
	shared, err, _ := inFlight.Do(key, func() (any, error) {
		mine = true
		return load()
	})
	if err != nil && !mine {
		return load() // another source's failure says nothing about this one
	}
	layer, _ := shared.(index.Layer)
	return layer, err
}

// scan streams layer i through the scanner. Nothing is returned unless its digest is right.
func (img *Image) scan(ctx context.Context, i int, distiller tree.Distiller, wants func(int, *index.Entry) bool) (_ index.Layer, err error) {
	descriptor, options := img.Layers[i], img.Source.options
	defer func() {
		if err != nil {
			err = fmt.Errorf("layer %d (%.19s): %w", i+1, descriptor.Digest, err)
		}
	}()
	log.G(ctx).Debugf("reading layer %s", descriptor.Digest)
	blob, err := openVerified(ctx, img.Source.blobs, descriptor)
	if err != nil {
		return nil, err
	}
	defer blob.Close()
	watched := options.watch(fmt.Sprintf("layer %d of %d", i+1, len(img.Layers)), descriptor.Size, blob)
	defer watched.Close()

	// Downloading and hashing run on one core while another decompresses.
	ahead, err := readahead.NewReaderSize(watched, 4, int(min(max(descriptor.Size, 512), 1<<20)))
	if err != nil {
		return nil, err
	}
	stream := &sharedStream{ReadCloser: ahead}
	defer stream.Close()
	layer, err := index.Scan(stream, descriptor.Size, distiller, wants)
	if err != nil && !errors.Is(err, index.ErrRefused) {
		// A decompressor's complaint is only the symptom of a cut or swapped blob.
		_, cause := io.Copy(io.Discard, stream)
		err = cmp.Or(cause, err)
	}
	return layer, err
}

// sharedStream can be drained and closed while an external decompressor's feeder still reads from it.
type sharedStream struct {
	io.ReadCloser

	mu sync.Mutex
}

func (s *sharedStream) Read(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ReadCloser.Read(p)
}

func (s *sharedStream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ReadCloser.Close()
}

func (o Options) watch(label string, size int64, r io.Reader) io.ReadCloser {
	if o.Progress == nil {
		return io.NopCloser(r)
	}
	return o.Progress(label, size, r)
}

// largestFirst orders layers so that the longest read does not start last.
func largestFirst(layers []v1.Descriptor) []int {
	order := make([]int, len(layers))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(layers[b].Size, layers[a].Size) })
	return order
}
