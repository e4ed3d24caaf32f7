package index_test

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	it "github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/images/index"
)

func TestAbsurdLayersAreRefused(t *testing.T) {
	var bomb bytes.Buffer
	require.NoError(t, tar.NewWriter(&bomb).WriteHeader(&tar.Header{Name: "bomb", Size: 1 << 40}))
	for cause, layer := range map[string][]byte{
		"leaves the image's root": it.Tar(t, it.File("a/../../escape", "")),
		"longer than 4096":        it.Tar(t, it.File(strings.Repeat("a/", 3000)+"a", "")),
		"unpacks to more than":    bomb.Bytes(),
	} {
		_, err := merged(layer)
		require.ErrorIs(t, err, index.ErrRefused)
		require.ErrorContains(t, err, cause)
	}
}

func TestSparseFilesHaveTheirWholeSize(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "holes"), []byte("start"), 0o644))
	require.NoError(t, os.Truncate(filepath.Join(dir, "holes"), 8<<30))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "next"), []byte("next"), 0o644))
	for _, format := range []string{"gnu", "posix"} {
		files, err := merged([]byte(it.Run(t, "tar", "--create", "--file", "-", "--sparse", "--format", format, "--directory", dir, "holes", "next")))
		require.NoError(t, err)
		info, err := fs.Stat(files, "holes")
		require.NoError(t, err)
		assert.EqualValues(t, 8<<30, info.Size())
		assert.Equal(t, "file next", describe(t, files)["next"])
	}
}

func FuzzScan(f *testing.F) {
	f.Add(it.Tar(f, it.Dir("a"), it.Symlink("b", "a"), it.File("b/c", "c"), it.HardLink("d", "a/c"), it.File("a/.wh..wh..opq", "")))
	f.Fuzz(func(t *testing.T, layer []byte) {
		if files, err := merged(layer); err == nil {
			_, err := files.Resolve("/")
			require.NoError(t, err)
		}
	})
}
