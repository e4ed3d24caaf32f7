package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/containerd/platforms"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/gpuroot/gpuroot/images/registry"
	"github.com/gpuroot/gpuroot/images/tree"
)

// Options say how images are reached and read.
type Options struct {
	Distiller tree.Distiller    // required for reading
	CacheDir  string            // where layer indexes are kept; empty keeps none
	Insecure  bool              // allows plain HTTP and unverified TLS to any registry
	Stdin     io.Reader         // read by an archive named "-"
	Patience  registry.Patience // the zero value means the default

	// Progress, if set, wraps each long read. The size is 0 where it is not known.
	Progress func(label string, size int64, r io.Reader) io.ReadCloser
}

// Source is an opened image or multi-platform index. Opening one reads no layer.
type Source struct {
	Location Location

	options Options
	content
}

// content is what an opener supplies: a root file system, or else an image or an index.
type content struct {
	rootfs *rootfs
	image  v1.Image
	index  v1.ImageIndex
	blobs  blobOpener

	// madeUp is set where the manifest is ours, so that its digest identifies nothing.
	madeUp  bool
	closers []io.Closer
}

var openers = map[Scheme]func(context.Context, Location, Options) (content, error){
	Registry:      openRegistry,
	OCIDir:        openOCIDir,
	OCIArchive:    openArchive,
	DockerArchive: openArchive,
	Docker:        openDaemon,
	Podman:        openDaemon,
	Dir:           openDir,
	Host:          openHost,
	SIF:           openSIF,
}

// Open reaches a source. The context also governs later reads from it. The caller closes it.
func Open(ctx context.Context, location Location, options Options) (*Source, error) {
	open, ok := openers[location.Scheme]
	if !ok {
		return nil, usagef("%s is not an image", location)
	}
	opened, err := open(ctx, location, options)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", location, err)
	}
	return &Source{Location: location, options: options, content: opened}, nil
}

// Close releases the files that the source holds open.
func (s *Source) Close() error {
	var err error
	for _, closer := range s.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// variant is the image for one platform.
type variant struct {
	platform v1.Platform
	open     func() (v1.Image, error)
}

// maxNesting bounds indexes within indexes.
const maxNesting = 4

func (s *Source) variants() ([]variant, error) {
	if s.index != nil {
		return variantsOf(s.index, maxNesting)
	}
	only, err := variantOf(s.image)
	return []variant{only}, err
}

func variantOf(image v1.Image) (variant, error) {
	config, err := image.ConfigFile()
	if err != nil {
		return variant{}, err
	}
	platform := v1.Platform{OS: config.OS, Architecture: config.Architecture, Variant: config.Variant}
	return variant{platform: platform, open: func() (v1.Image, error) { return image, nil }}, nil
}

func variantsOf(index v1.ImageIndex, depth int) ([]variant, error) {
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	if depth == 0 {
		return nil, fmt.Errorf("indexes are nested more than %d deep", maxNesting)
	}
	var all []variant
	for _, child := range manifest.Manifests {
		found, err := variantsBelow(index, child, depth)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

func variantsBelow(index v1.ImageIndex, child v1.Descriptor, depth int) ([]variant, error) {
	open := func() (v1.Image, error) { return index.Image(child.Digest) }
	switch {
	case child.MediaType.IsIndex():
		nested, err := index.ImageIndex(child.Digest)
		if err != nil {
			return nil, err
		}
		return variantsOf(nested, depth-1)
	case !child.MediaType.IsImage() || isAttestation(child):
		return nil, nil
	case child.Platform != nil:
		return []variant{{platform: *child.Platform, open: open}}, nil
	}
	image, err := open()
	if err != nil {
		return nil, err
	}
	only, err := variantOf(image)
	return []variant{only}, err
}

func isAttestation(d v1.Descriptor) bool {
	return d.Platform != nil && d.Platform.OS == "unknown" || d.Annotations["io.containerd.manifest.subject"] != ""
}

// Platforms lists the platforms that the source has an image for, such as "linux/amd64".
func (s *Source) Platforms() ([]string, error) {
	if s.rootfs != nil {
		return []string{s.rootfs.platform}, nil
	}
	variants, err := s.variants()
	return platformsOf(variants), err
}

func platformsOf(variants []variant) []string {
	var names []string
	for _, v := range variants {
		if !slices.Contains(names, v.platform.String()) {
			names = append(names, v.platform.String())
		}
	}
	return names
}

// choose picks the image for a platform. With none named it takes the only one, else Linux on this machine's processor.
func choose(variants []variant, platform string) (variant, error) {
	if len(variants) == 0 {
		return variant{}, errors.New("it holds no image")
	}
	if platform == "" && len(variants) == 1 {
		return variants[0], nil
	}
	if platform == "" {
		platform = "linux/" + platforms.DefaultSpec().Architecture
	}
	wanted, err := platforms.Parse(platform)
	if err != nil {
		return variant{}, usagef("%q is not a platform such as linux/amd64", platform)
	}
	for _, v := range variants {
		if have, err := platforms.Parse(v.platform.String()); err == nil && platforms.NewMatcher(wanted).Match(have) {
			return v, nil
		}
	}
	return variant{}, usagef("it has no image for %s; pass --platform with one of: %s", platform, strings.Join(platformsOf(variants), ", "))
}
