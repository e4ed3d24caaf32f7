package index_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/containerd/containerd/v2/pkg/archive"
	"github.com/stretchr/testify/require"

	it "github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/images/index"
	"github.com/gpuroot/gpuroot/images/tree"
)

func everything(int, *index.Entry) bool { return true }

func merged(archives ...[]byte) (*tree.Tree, error) {
	var layers []index.Layer
	for _, layer := range archives {
		entries, err := index.Scan(bytes.NewReader(layer), int64(len(layer)), it.KeepText{}, everything)
		if err != nil {
			return nil, err
		}
		layers = append(layers, entries)
	}
	files, _, err := index.Merge(layers, nil)
	return files, err
}

func describe(t *testing.T, files fs.FS) map[string]string {
	t.Helper()
	described := map[string]string{}
	require.NoError(t, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		var content []byte
		switch {
		case err != nil || entry.IsDir():
			described[name] = "dir"
		case entry.Type() == fs.ModeSymlink:
			described[name], err = fs.ReadLink(files, name)
		default:
			content, err = fs.ReadFile(files, name)
			described[name] = "file " + string(content)
		}
		return err
	}))
	return described
}

// randomEntry draws from few names, so that entries meet: types change, parents are links, and targets go away.
func randomEntry(random *rand.Rand) it.Entry {
	name := func() string {
		var parts []string
		for range 1 + random.IntN(3) {
			parts = append(parts, []string{"a", "b", "c", "a", "b", strings.Repeat("long", 40)}[random.IntN(6)])
		}
		return []string{"", "", "./", "/"}[random.IntN(4)] + strings.Join(parts, "/")
	}
	switch dir, base := path.Split(name()); random.IntN(12) {
	case 0, 1:
		return it.Dir(dir + base + "/")
	case 2, 3:
		return it.Symlink(dir+base, []string{"", "", "../"}[random.IntN(3)]+name())
	case 4:
		return it.HardLink(dir+base, name())
	case 5:
		return it.File(dir+".wh."+base, "")
	case 6:
		return it.File(dir+".wh..wh..opq", "")
	default:
		return it.File(dir+base, fmt.Sprint(random.Uint32()))
	}
}

func TestTheTreeEqualsContainerds(t *testing.T) {
	compared := 0
	for seed := range uint64(600) {
		random := rand.New(rand.NewPCG(seed, 0))
		root := filepath.Join(t.TempDir(), "root")
		require.NoError(t, os.Mkdir(root, 0o755))
		var layers [][]byte
		var story []string
		for range 8 {
			var entries []it.Entry
			for range 1 + random.IntN(3) {
				entry := randomEntry(random)
				entries, story = append(entries, entry), append(story, fmt.Sprintf("%d: %c %s %s", len(layers), entry.Typeflag, entry.Name, entry.Linkname))
			}
			layers = append(layers, it.Tar(t, entries...))
			if _, err := archive.Apply(t.Context(), root, bytes.NewReader(layers[len(layers)-1]), archive.WithNoSameOwner()); err != nil {
				break // no runtime would start it
			}
			told := strings.ReplaceAll(strings.Join(story, "\n"), strings.Repeat("long", 40), "L")
			files, err := merged(layers...)
			require.NoError(t, err, "seed %d\n%s", seed, told)
			require.Equal(t, describe(t, os.DirFS(root)), describe(t, files), "seed %d\n%s", seed, told)
			compared++
		}
	}
	t.Logf("%d stacks", compared)
	require.Greater(t, compared, 800)
}
