package images

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/containerd/containerd/v2/pkg/archive/compression"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

const dockerManifest = "manifest.json"

// openDockerSave reads the output of "docker save", old or new. Such an archive has no manifest, so one is made up.
func openDockerSave(ctx context.Context, files members, location Location) (content, error) {
	saved, err := readJSON[tarball.Manifest](files.open, dockerManifest)
	if err != nil {
		return content{}, err
	}
	picked, err := pickTagged(saved, location, func(d tarball.Descriptor) []string { return d.RepoTags })
	if err != nil {
		return content{}, err
	}
	if len(picked) > 1 {
		var tags []string
		for _, d := range picked {
			tags = append(tags, d.RepoTags...)
		}
		return content{}, usagef("it holds %d images; add :NAME:TAG to choose one of: %s", len(picked), strings.Join(tags, ", "))
	}
	manifest, names, err := manifestOf(files, picked[0])
	if err != nil {
		return content{}, err
	}
	raw, err := json.Marshal(manifest)
	if err != nil {
		return content{}, err
	}
	opened := content{madeUp: true}
	opened.blobs = func(_ context.Context, d v1.Descriptor) (io.ReadCloser, error) { return files.open(names[d.Digest]) }
	opened.image, err = newStore(ctx, opened.blobs).imageOf(raw, manifest.MediaType)
	return opened, err
}

func manifestOf(files members, saved tarball.Descriptor) (v1.Manifest, map[v1.Hash]string, error) {
	manifest := v1.Manifest{SchemaVersion: 2, MediaType: types.OCIManifestSchema1}
	config, err := readJSON[v1.ConfigFile](files.open, saved.Config)
	if err != nil {
		return manifest, nil, err
	}
	if len(config.RootFS.DiffIDs) != len(saved.Layers) {
		return manifest, nil, fmt.Errorf("it lists %d layers but its configuration %d", len(saved.Layers), len(config.RootFS.DiffIDs))
	}
	manifest.Config = v1.Descriptor{MediaType: types.OCIConfigJSON}
	if manifest.Config.Digest, manifest.Config.Size, err = digestOf(files, saved.Config); err != nil {
		return manifest, nil, err
	}
	names := map[v1.Hash]string{manifest.Config.Digest: saved.Config}
	for i, name := range saved.Layers {
		layer, err := describeLayer(files, name, config.RootFS.DiffIDs[i])
		if err != nil {
			return manifest, nil, err
		}
		manifest.Layers = append(manifest.Layers, layer)
		names[layer.Digest] = name
	}
	return manifest, names, nil
}

func describeLayer(files members, name string, diffID v1.Hash) (v1.Descriptor, error) {
	file, err := files.section(name)
	if err != nil {
		return v1.Descriptor{}, err
	}
	head, err := io.ReadAll(io.LimitReader(file, SniffLength))
	layer := v1.Descriptor{MediaType: types.OCILayer, Size: file.Size()}
	switch compression.DetectCompression(head) {
	case compression.Uncompressed:
		layer.MediaType, layer.Digest = types.OCIUncompressedLayer, diffID
		return layer, err
	case compression.Zstd:
		layer.MediaType = types.OCILayerZStd
	default:
	}
	layer.Digest, _, err = digestOf(files, name)
	return layer, err
}

// digestOf takes a digest from the file's name where it has one. Reading the file checks it later.
func digestOf(files members, name string) (v1.Hash, int64, error) {
	file, err := files.section(name)
	if err != nil {
		return v1.Hash{}, 0, err
	}
	parts := strings.FieldsFunc(path.Base(name), func(r rune) bool { return r == '.' || r == ':' })
	if i := slices.IndexFunc(parts, func(part string) bool { return len(part) == 64 }); i >= 0 {
		if digest, err := v1.NewHash("sha256:" + parts[i]); err == nil {
			return digest, file.Size(), nil
		}
	}
	return v1.SHA256(file)
}
