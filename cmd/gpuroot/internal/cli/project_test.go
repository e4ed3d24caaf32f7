package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	it "github.com/gpuroot/gpuroot/images/imagestest"
)

const project = `bases:
  - name: cuda
    image: oci-dir:base
llvm: [19, 22]
arch: [sm_80, sm_90]
to: registry.example.org/offload
`

// newProject returns a project file with its base beside it.
func newProject(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	it.Copy(t, it.Push(t, it.Registry(t)+"/base:1", imageOf(t, "amd64", v1.Config{})), "oci-dir:"+dir+"/base")
	return write(t, dir+"/gpuroot.yaml", project)
}

func TestAProjectsRecipesAreKeptCurrent(t *testing.T) {
	file := newProject(t)
	written := func() []string {
		names, err := filepath.Glob(filepath.Dir(file) + "/recipes/*")
		require.NoError(t, err)
		return names
	}
	exits(t, 1, "recipe", "-f", file, "--check")
	assert.Empty(t, written())
	exits(t, 0, "recipe", "-f", file)
	assert.Len(t, written(), 5)

	t.Chdir(filepath.Dir(file))
	exits(t, 0, "recipe", "--check")
	mine := write(t, filepath.Dir(file)+"/recipes/mine.Dockerfile", "FROM scratch")
	write(t, file, strings.Replace(project, "[19, 22]", "22", 1))
	assert.Contains(t, exits(t, 1, "recipe", "--check").stdout, "stale: recipes/cuda-llvm19-sm_80.Dockerfile")
	exits(t, 0, "recipe")
	assert.Len(t, written(), 4)
	assert.FileExists(t, mine)

	write(t, file, strings.Replace(project, "image:", "imgae:", 1))
	assert.Contains(t, exits(t, 2, "recipe").stderr, `line 3: unknown key "imgae"; the nearest is "image"`)
}
