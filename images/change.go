package images

import (
	"archive/tar"
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/gpuroot/gpuroot/images/tree"
)

// Addition is one entry of a new layer.
type Addition struct {
	tree.Meta

	Path string
	// A file's bytes are Body, followed by Rest if that is set.
	Body []byte
	Rest *Blob
}

// Change is what to put on top of an image.
type Change struct {
	Additions   []Addition
	Env         []string // NAME=VALUE, each replacing the image's own
	Annotations map[string]string
	Comment     string // for the image's history
}

// Apply returns the image with the change on top: the same layers and one more, if there are additions.
// The same input gives the same digest, and an empty change gives the image itself.
func (img *Image) Apply(ctx context.Context, change Change) (Artifact, error) {
	image, err := img.asImage(ctx)
	if err != nil || len(change.Additions)+len(change.Env) == 0 {
		return Artifact{image: image}, err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return Artifact{}, err
	}
	settings := *config.Config.DeepCopy()
	settings.Env = SetEnv(settings.Env, change.Env...)
	if image, err = mutate.Config(image, settings); err != nil {
		return Artifact{}, err
	}
	addendum := mutate.Addendum{History: v1.History{Created: config.Created, CreatedBy: change.Comment, EmptyLayer: len(change.Additions) == 0}}
	if !addendum.History.EmptyLayer {
		if addendum.Layer, err = img.layerOf(change.Additions, image); err != nil {
			return Artifact{}, err
		}
	}
	if image, err = mutate.Append(image, addendum); err != nil {
		return Artifact{}, err
	}
	annotations := map[string]string{}
	maps.Copy(annotations, change.Annotations)
	if img.Digest != "" {
		annotations[ocispec.AnnotationBaseImageDigest] = img.Digest
	}
	if img.Source.Location.Scheme == Registry {
		annotations[ocispec.AnnotationBaseImageName] = img.Source.Location.Name
	}
	annotated, _ := mutate.Annotations(image, annotations).(v1.Image)
	return Artifact{image: annotated}, nil
}

// SetEnv returns env with each NAME=VALUE of settings in place of its earlier values, or else at the end.
func SetEnv(env []string, settings ...string) []string {
	env = slices.Clone(env)
	for _, setting := range settings {
		name, _, _ := strings.Cut(setting, "=")
		found := false
		for i := range env {
			if strings.HasPrefix(env[i], name+"=") {
				env[i], found = setting, true
			}
		}
		if !found {
			env = append(env, setting)
		}
	}
	return env
}

func (img *Image) layerOf(additions []Addition, base v1.Image) (v1.Layer, error) {
	entries, err := entriesFor(img.Tree, additions)
	if err != nil {
		return nil, err
	}
	mediaType := types.OCILayer
	if manifestType, err := base.MediaType(); err == nil && manifestType == types.DockerManifestSchema2 {
		mediaType = types.DockerLayer
	}
	return tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		reader, writer := io.Pipe()
		go func() { writer.CloseWithError(writeEntries(writer, entries)) }()
		return reader, nil
	}, tarball.WithMediaType(mediaType))
}

// entriesFor lists the entries of a layer for base. They go under resolved parents, so that none hides a link of the base,
// and every parent is listed with the owner and mode that it has, since a runtime would otherwise reset them.
func entriesFor(base *tree.Tree, additions []Addition) (map[string]Addition, error) {
	editor := base.Edit()
	entries := map[string]Addition{}
	for _, addition := range additions {
		placed, err := editor.Put(addition.Path, tree.New(addition.Meta))
		if err != nil {
			return nil, err
		}
		entries[placed] = addition
		for dir := path.Dir(placed); dir != "/"; dir = path.Dir(dir) {
			parent, err := editor.Tree().Lookup(dir)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", dir, err)
			}
			entries[dir] = Addition{Meta: parent.Meta}
		}
	}
	return entries, nil
}

func writeEntries(w io.Writer, entries map[string]Addition) error {
	archive := tar.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		if err := writeEntry(archive, name, entries[name]); err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeEntry(archive *tar.Writer, name string, entry Addition) error {
	header, err := tar.FileInfoHeader(entry.Info(path.Base(name)), entry.Target)
	if err != nil {
		return err
	}
	header.Name, header.Size = name[1:], int64(len(entry.Body))
	header.Uid, header.Gid, header.ModTime = entry.UID, entry.GID, time.Unix(0, 0)
	if entry.Kind == tree.Dir {
		header.Name += "/"
	}
	if entry.Rest != nil {
		header.Size += entry.Rest.Size
	}
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	if _, err = archive.Write(entry.Body); err != nil || entry.Rest == nil {
		return err
	}
	return copyFrom(archive, entry.Rest.Open)
}
