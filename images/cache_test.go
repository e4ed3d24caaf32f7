package images_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	it "github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/images/index"
)

func TestOnlyLayersThatAreNotCachedAreDownloaded(t *testing.T) {
	var blobs atomic.Int32
	host := it.Registry(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/") {
				blobs.Add(1)
			}
			next.ServeHTTP(w, r)
		})
	})
	options := quick
	options.CacheDir = t.TempDir()
	layersRead := func(source string) int32 {
		blobs.Store(0)
		requireSample(t, read(t, source, options))
		return blobs.Load() - 1 // the configuration
	}
	base := it.Push(t, host+"/base:1", sample(t))
	derived, err := mutate.AppendLayers(sample(t), it.LayerOf(t, it.Tar(t, it.File("new", ""))))
	require.NoError(t, err)
	assert.EqualValues(t, 2, layersRead(base))
	assert.EqualValues(t, 0, layersRead(base))
	assert.EqualValues(t, 1, layersRead(it.Push(t, host+"/derived:1", derived)))
	options.Distiller = it.KeepText{Revision: "newer"}
	assert.EqualValues(t, 2, layersRead(base))
}

func TestADamagedCacheGivesNoWrongAnswer(t *testing.T) {
	source := it.Push(t, it.Registry(t)+"/sample:1", sample(t))
	options := quick
	options.CacheDir = t.TempDir()
	read(t, source, options)
	files, err := filepath.Glob(options.CacheDir + "/layers/*")
	require.NoError(t, err)
	require.Len(t, files, 2)
	good, err := os.ReadFile(files[0])
	require.NoError(t, err)
	other, err := os.ReadFile(files[1])
	require.NoError(t, err)
	damaged := [][]byte{other}
	for i := 0; i < len(good); i += 7 {
		flipped := append([]byte{}, good...)
		flipped[i] ^= 0x10
		damaged = append(damaged, good[:i], flipped)
	}
	for _, content := range damaged {
		require.NoError(t, os.WriteFile(files[0], content, 0o600))
		requireSample(t, read(t, source, options))
	}

	usage, err := index.Cache{Dir: options.CacheDir}.Prune(int64(max(len(good), len(other))))
	require.NoError(t, err)
	assert.Equal(t, 1, usage.Layers)

	options.CacheDir = files[0] + "/below a file"
	requireSample(t, read(t, source, options))
}
