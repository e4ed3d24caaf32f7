package images

import (
	"errors"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
)

// Artifact is an image or a multi-platform index, ready to be written.
type Artifact struct {
	image v1.Image
	index v1.ImageIndex
}

// manifested is what an image and an index have in common.
type manifested interface {
	partial.Describable
	partial.WithRawManifest
}

func (a Artifact) manifest() manifested {
	if a.index != nil {
		return a.index
	}
	return a.image
}

// Digest identifies the artifact.
func (a Artifact) Digest() (string, error) {
	digest, err := a.manifest().Digest()
	return digest.String(), err
}

// single returns the one image that a daemon or a Docker archive can take.
func (a Artifact) single() (v1.Image, error) {
	if a.index == nil {
		return a.image, nil
	}
	variants, err := variantsOf(a.index, maxNesting)
	if err != nil {
		return nil, err
	}
	if len(variants) != 1 {
		return nil, usagef("this destination takes one platform; pass --platform")
	}
	return variants[0].open()
}

// With returns the whole source, with some of its images replaced. The other platforms stay as they are.
// Attestations of a replaced image are left out, since they no longer describe it.
func (s *Source) With(replaced map[*Image]Artifact) (Artifact, error) {
	byDigest := map[string]v1.Image{}
	for old, artifact := range replaced {
		if s.index == nil {
			return artifact, nil
		}
		if digest, err := artifact.Digest(); err != nil {
			return Artifact{}, err
		} else if digest != old.Digest {
			byDigest[old.Digest] = artifact.image
		}
	}
	if s.rootfs != nil {
		return Artifact{}, errors.New("a root file system has to be read before it is written")
	}
	if len(byDigest) == 0 {
		return Artifact{image: s.image, index: s.index}, nil
	}
	index, err := rebuilt(s.index, byDigest)
	return Artifact{index: index}, err
}

func rebuilt(index v1.ImageIndex, replaced map[string]v1.Image) (v1.ImageIndex, error) {
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	var children []mutate.IndexAddendum
	for _, child := range manifest.Manifests {
		kept := mutate.IndexAddendum{Descriptor: v1.Descriptor{Platform: child.Platform, Annotations: child.Annotations}}
		switch image := replaced[child.Digest.String()]; {
		case image != nil:
			kept.Add = image
		case replaced[child.Annotations["vnd.docker.reference.digest"]] != nil:
			continue
		case child.MediaType.IsIndex():
			var nested v1.ImageIndex
			if nested, err = index.ImageIndex(child.Digest); err == nil {
				kept.Add, err = rebuilt(nested, replaced)
			}
		default:
			kept.Add, err = index.Image(child.Digest)
		}
		if err != nil {
			return nil, err
		}
		children = append(children, kept)
	}
	mediaType, err := index.MediaType()
	result := mutate.AppendManifests(mutate.IndexMediaType(empty.Index, mediaType), children...)
	if len(manifest.Annotations) > 0 {
		result, _ = mutate.Annotations(result, manifest.Annotations).(v1.ImageIndex)
	}
	return result, err
}

// blobs calls visit once with each blob that the artifact needs, manifests included.
func (a Artifact) blobs(visit func(v1.Descriptor, opener) error) error {
	seen := map[v1.Hash]bool{}
	return a.walk(func(d v1.Descriptor, open opener) error {
		if seen[d.Digest] {
			return nil
		}
		seen[d.Digest] = true
		return visit(d, open)
	})
}

func (a Artifact) walk(visit func(v1.Descriptor, opener) error) error {
	walk := a.walkImage
	if a.index != nil {
		walk = a.walkIndex
	}
	if err := walk(visit); err != nil {
		return err
	}
	self, err := partial.Descriptor(a.manifest())
	if err != nil {
		return err
	}
	return visit(*self, bytesOpener(a.manifest().RawManifest))
}

func (a Artifact) walkImage(visit func(v1.Descriptor, opener) error) error {
	manifest, err := a.image.Manifest()
	if err != nil {
		return err
	}
	for _, d := range manifest.Layers {
		layer, err := a.image.LayerByDigest(d.Digest)
		if err != nil {
			return err
		}
		if err := visit(d, layer.Compressed); err != nil {
			return err
		}
	}
	return visit(manifest.Config, bytesOpener(a.image.RawConfigFile))
}

func (a Artifact) walkIndex(visit func(v1.Descriptor, opener) error) error {
	manifest, err := a.index.IndexManifest()
	if err != nil {
		return err
	}
	for _, d := range manifest.Manifests {
		var child Artifact
		if d.MediaType.IsIndex() {
			child.index, err = a.index.ImageIndex(d.Digest)
		} else {
			child.image, err = a.index.Image(d.Digest)
		}
		if err != nil {
			return err
		}
		if err := child.walk(visit); err != nil {
			return err
		}
	}
	return nil
}
