//go:build real

package cli_test

import (
	"archive/tar"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	it "github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/layout/layouttest"
	"github.com/gpuroot/gpuroot/recipes"
)

// added describes what an image has on top of its first layers, and its settings.
func added(t *testing.T, image v1.Image, from int) []string {
	t.Helper()
	layers, err := image.Layers()
	require.NoError(t, err)
	var lines []string
	for _, layer := range layers[from:] {
		plain, err := layer.Uncompressed()
		require.NoError(t, err)
		for archive := tar.NewReader(plain); ; {
			h, err := archive.Next()
			if errors.Is(err, io.EOF) {
				break
			}
			require.NoError(t, err)
			body, err := io.ReadAll(archive)
			require.NoError(t, err)
			if name := path.Clean(h.Name); !slices.Contains([]string{"etc", "proc", "sys", "dev"}, name) { // BuildKit mounts on these
				lines = append(lines, fmt.Sprintf("%s %c %o %d %q %q", name, h.Typeflag, h.Mode&0o7777, h.Uid, h.Linkname, body))
			}
		}
	}
	config, err := image.ConfigFile()
	require.NoError(t, err)
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lines, config.Config.Env, []string{config.Config.User}))))
}

func TestRealImageAndDockerfileAgree(t *testing.T) {
	rig := newRig(t)
	tools := rig.push(t, "tools")
	settings := v1.Config{User: "1000:1000", Env: []string{"PATH=/usr/bin:/bin"}}
	layerOf := func(fixture, from, to string) v1.Layer {
		entries := entriesOf(t, layouttest.Named(t, fixture))
		for i := range entries {
			entries[i].Name = strings.Replace(entries[i].Name, from, to, 1)
		}
		return it.LayerOf(t, it.Tar(t, entries...))
	}
	onTools := func(layer v1.Layer) v1.Image {
		image, err := mutate.AppendLayers(it.Pull(t, tools), layer)
		require.NoError(t, err)
		image, err = mutate.Config(image, settings)
		require.NoError(t, err)
		return image
	}
	for name, image := range map[string]v1.Image{
		"merged":   onTools(layerOf("cuda-conda-inactive", "", "")),
		"odd-name": onTools(layerOf("cuda-opt", "/opt/cuda", `/opt/it's "$(my) cuda`)),
		"no-shell": it.ImageOf(t, settings, layerOf("demo", "", "")),
	} {
		t.Run(name, func(t *testing.T) {
			base := it.Push(t, rig.registry+"/agree:"+name, image)
			runWith(t.Context(), nil, "normalize", base, "--to", base+"-image")
			dockerfile := exits(t, 0, "normalize", base, "-o", "dockerfile").stdout
			rig.buildctl(t, dockerfile, "--opt", "context:"+recipes.LinkMaker+"=docker-image://"+tools, "--output", "type=image,push=true,name="+base+"-built")
			layers, err := image.Layers()
			require.NoError(t, err)
			want := added(t, it.Pull(t, base+"-image"), len(layers))
			assert.Contains(t, fmt.Sprint(want), "usr/local/cuda 2")
			assert.Equal(t, want, added(t, it.Pull(t, base+"-built"), len(layers)))
		})
	}
}
