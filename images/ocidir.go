package images

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/types"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// containerdName is where Docker and BuildKit keep an image's full name in an OCI index.
const containerdName = "io.containerd.image.name"

// fileOpener opens a file of a folder or archive by its relative name.
type fileOpener func(name string) (io.ReadCloser, error)

func openOCIDir(ctx context.Context, location Location, _ Options) (content, error) {
	dir := os.DirFS(location.Name)
	opened, err := openLayout(ctx, func(name string) (io.ReadCloser, error) { return dir.Open(name) }, location)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("it is not a whole OCI layout: %w", err)
	}
	return opened, err
}

func blobPath(digest v1.Hash) string {
	return path.Join(ocispec.ImageBlobsDir, digest.Algorithm, digest.Hex)
}

func readJSON[T any](open fileOpener, name string) (T, error) {
	var value T
	f, err := open(name)
	if err != nil {
		return value, err
	}
	defer f.Close()
	if err := json.NewDecoder(io.LimitReader(f, maxDocument)).Decode(&value); err != nil {
		return value, fmt.Errorf("%s: %w", name, err)
	}
	return value, nil
}

func openLayout(ctx context.Context, open fileOpener, location Location) (content, error) {
	top, err := readJSON[v1.IndexManifest](open, ocispec.ImageIndexFile)
	if err != nil {
		return content{}, err
	}
	roots, err := pickTagged(slices.DeleteFunc(top.Manifests, isAttestation), location, func(d v1.Descriptor) []string {
		return []string{d.Annotations[ocispec.AnnotationRefName], d.Annotations[containerdName]}
	})
	if err != nil {
		return content{}, err
	}
	opened := content{blobs: func(_ context.Context, d v1.Descriptor) (io.ReadCloser, error) { return open(blobPath(d.Digest)) }}
	blobs := newStore(ctx, opened.blobs)
	switch {
	case onePerPlatform(roots):
		top.Manifests = roots
		raw, err := json.Marshal(top)
		opened.index = &storedIndex{stored{blobs, raw, types.OCIImageIndex}}
		return opened, err
	case slices.ContainsFunc(roots, func(d v1.Descriptor) bool { return d.Digest != roots[0].Digest }):
		return content{}, usagef("it holds %d images; add :TAG to choose one of: %s", len(roots), tagsOf(roots))
	case roots[0].MediaType.IsIndex():
		opened.index, err = blobs.index(roots[0])
	default:
		opened.image, err = blobs.image(roots[0])
	}
	return opened, err
}

// onePerPlatform reports whether a layout's own index is the multi-platform index.
func onePerPlatform(roots []v1.Descriptor) bool {
	seen := map[string]bool{}
	for _, d := range roots {
		if d.Platform == nil || seen[d.Platform.String()] || tagOf(d) != tagOf(roots[0]) {
			return false
		}
		seen[d.Platform.String()] = true
	}
	return len(roots) > 1
}

func tagOf(d v1.Descriptor) string {
	return cmp.Or(d.Annotations[containerdName], d.Annotations[ocispec.AnnotationRefName])
}

func tagsOf(roots []v1.Descriptor) string {
	var tags []string
	for _, d := range roots {
		tags = append(tags, cmp.Or(tagOf(d), d.Digest.String()))
	}
	return strings.Join(tags, ", ")
}

// pickTagged narrows a folder's or archive's images to those that the location's tag names.
func pickTagged[T any](all []T, location Location, names func(T) []string) ([]T, error) {
	if len(all) == 0 {
		return nil, errors.New("it holds no image")
	}
	if location.Tag == "" {
		return all, nil
	}
	var picked []T
	var known []string
	for _, image := range all {
		known = append(known, names(image)...)
		if slices.ContainsFunc(names(image), func(name string) bool {
			return name == location.Tag || strings.HasSuffix(name, ":"+location.Tag) || strings.HasSuffix(name, "/"+location.Tag)
		}) {
			picked = append(picked, image)
		}
	}
	if len(picked) == 0 {
		known = slices.DeleteFunc(known, func(name string) bool { return name == "" })
		return nil, usagef("it has no image tagged %q; it has: %s", location.Tag, cmp.Or(strings.Join(known, ", "), "no tags"))
	}
	return picked, nil
}
