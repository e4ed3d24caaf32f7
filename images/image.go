package images

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"

	"github.com/gpuroot/gpuroot/images/index"
	"github.com/gpuroot/gpuroot/images/tree"
)

// parallelLayers bounds the connections and buffers of one image.
const parallelLayers = 4

// Image is one platform's image, read into a tree.
type Image struct {
	Source   *Source
	Digest   string // of the manifest; empty where the source supplied none
	Platform string // empty where a root file system does not say
	Env      []string
	User     string
	Tree     *tree.Tree
	Layers   []v1.Descriptor // oldest first

	image   v1.Image
	removed map[string]int

	mu     sync.Mutex
	missed map[tree.Place]bool
	later  map[tree.Place][]byte
}

// Read reads the image for a platform; "" means the only one, else Linux on this machine's processor.
// Layers are read in parallel, once each, and never unpacked. Any layer that cannot be read whole is an error.
func (s *Source) Read(ctx context.Context, platform string) (*Image, error) {
	if s.rootfs != nil {
		return s.rootfs.read(s, platform)
	}
	image, err := s.read(ctx, platform)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", s.Location, err)
	}
	return image, nil
}

func (s *Source) read(ctx context.Context, platform string) (*Image, error) {
	variants, err := s.variants()
	if err != nil {
		return nil, err
	}
	chosen, err := choose(variants, platform)
	if err != nil {
		return nil, err
	}
	img := &Image{Source: s, Platform: chosen.platform.String(), missed: map[tree.Place]bool{}, later: map[tree.Place][]byte{}}
	if img.image, err = chosen.open(); err != nil {
		return nil, err
	}
	if err := img.describe(); err != nil {
		return nil, err
	}
	indexes := make([]index.Layer, len(img.Layers))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelLayers)
	for _, i := range largestFirst(img.Layers) {
		group.Go(func() (err error) {
			indexes[i], err = img.index(ctx, i)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	img.Tree, img.removed, err = index.Merge(indexes, img.load)
	return img, err
}

func (img *Image) describe() error {
	manifest, err := img.image.Manifest()
	if err != nil {
		return err
	}
	if strings.Contains(string(manifest.Config.MediaType), "sylabs") {
		return errors.New("it holds a SIF file; pull it with apptainer and pass sif:FILE")
	}
	if !manifest.Config.MediaType.IsConfig() {
		return fmt.Errorf("it is an artifact of type %q, not a container image", manifest.Config.MediaType)
	}
	config, err := img.image.ConfigFile()
	if err != nil {
		return err
	}
	if len(config.RootFS.DiffIDs) != len(manifest.Layers) {
		return fmt.Errorf("its manifest lists %d layers but its configuration %d", len(manifest.Layers), len(config.RootFS.DiffIDs))
	}
	img.Env, img.User, img.Layers = config.Config.Env, config.Config.User, manifest.Layers
	digest, err := img.image.Digest()
	if !img.Source.madeUp {
		img.Digest = digest.String()
	}
	return err
}

// load answers for a file that the index did not keep, and remembers that it was asked for.
func (img *Image) load(place tree.Place) ([]byte, error) {
	img.mu.Lock()
	defer img.mu.Unlock()
	content, fetched := img.later[place]
	if !fetched {
		img.missed[place] = true
	}
	if content == nil {
		return nil, tree.ErrNotRecorded
	}
	return content, nil
}

// FetchMissed reads the files whose content was asked for but not kept, in one more pass over each of their layers.
// It reports whether it read any, in which case the question is worth asking again. They are not cached.
func (img *Image) FetchMissed(ctx context.Context) (bool, error) {
	img.mu.Lock()
	defer img.mu.Unlock()
	layers := layersOf(img.missed)
	for number := range layers {
		entries, err := img.scan(ctx, number-1, img.Source.options.Distiller, func(position int, _ *index.Entry) bool {
			return img.missed[tree.Place{Layer: number, Position: position}]
		})
		if err != nil {
			return false, fmt.Errorf("reading %s: %w", img.Source.Location, err)
		}
		for place := range img.missed {
			if place.Layer == number && place.Position < len(entries) {
				img.later[place] = entries[place.Position].Content
			}
		}
	}
	clear(img.missed)
	return len(layers) > 0, nil
}
