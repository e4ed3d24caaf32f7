package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	it "github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/layout/layouttest"
)

func TestNormalizeIsRepeatableAndRecordsItsBase(t *testing.T) {
	host := it.Registry(t)
	base := it.Push(t, host+"/base:1", imageOf(t, "amd64", v1.Config{}))
	exits(t, 2, "normalize", base, "--to", base)
	for _, tag := range []string{"first", "second"} {
		exits(t, 0, "normalize", base, "--to", host+"/fixed:"+tag)
	}
	exits(t, 0, "normalize", host+"/fixed:first", "--to", host+"/fixed:twice")
	first := inspected(t, host+"/fixed:first")
	assert.Empty(t, first.rules("error"))
	assert.Equal(t, first.Image.Digest, inspected(t, host+"/fixed:second").Image.Digest)
	assert.Equal(t, first.Image.Digest, inspected(t, host+"/fixed:twice").Image.Digest)

	manifest, err := it.Pull(t, host+"/fixed:first").Manifest()
	require.NoError(t, err)
	assert.Equal(t, inspected(t, base).Image.Digest, manifest.Annotations["org.opencontainers.image.base.digest"])
	assert.Contains(t, manifest.Annotations["io.github.gpuroot.plan"], `"link":"/usr/local/cuda"`)
	assert.Regexp(t, `/usr/local/cuda: .*layer 3`, exits(t, 0, "diff", base, host+"/fixed:first").stdout)
	exits(t, 0, "normalize", base, "--to", base, "--force")
}

func TestWhatCannotBeRepairedIsWrittenAndFails(t *testing.T) {
	base := it.Push(t, it.Registry(t)+"/base:1", imageOf(t, "amd64", v1.Config{}, it.File("opt/cuda/nvvm/.wh.libdevice", "")))
	dest := filepath.Join(t.TempDir(), "out")
	assert.Contains(t, exits(t, 1, "normalize", base, "--to", "oci-archive:"+dest).stdout, "install")
	assert.FileExists(t, dest)
}

func TestEachPlatformGetsItsOwnPlan(t *testing.T) {
	host := it.Registry(t)
	entry := func(architecture string, more ...it.Entry) mutate.IndexAddendum {
		return mutate.IndexAddendum{
			Add: imageOf(t, architecture, v1.Config{}, more...), Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}},
		}
	}
	base := it.Push(t, host+"/multi:1", mutate.AppendManifests(empty.Index, entry("amd64"), entry("arm64", it.File("opt/.wh.cuda", ""))))
	runWith(t.Context(), nil, "normalize", base, "--to", host+"/multi:fixed")
	digest := func(image, platform string) string { return inspected(t, image, "--platform", platform).Image.Digest }
	assert.Empty(t, inspected(t, host+"/multi:fixed", "--platform", "linux/amd64").rules("error"))
	assert.Equal(t, digest(base, "linux/arm64"), digest(host+"/multi:fixed", "linux/arm64"))
}

// unpacked puts a fixture's /opt/cuda at a name of the test's choosing on this machine.
func unpacked(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	it.Run(t, "tar", "-xf", write(t, dir+"/tar", string(it.Tar(t, entriesOf(t, layouttest.Named(t, "demo"))...))), "-C", dir)
	require.NoError(t, os.Rename(dir+"/opt/cuda", filepath.Join(dir, name)))
	return filepath.Join(dir, name)
}

func TestTheScriptForAMachineKeepsNamesAsText(t *testing.T) {
	root := unpacked(t, `my "cuda" $(touch planted) it's`)
	script := exits(t, 0, "normalize", "host:", "--search", root, "--cuda", root, "--cmake", "3.31", "--links", t.TempDir(), "-o", "script").stdout
	shell := exec.CommandContext(t.Context(), "sh", "-c", script+script+`readlink -f "$(command -v nvcc)"`)
	shell.Dir = t.TempDir()
	printed, err := shell.CombinedOutput()
	require.NoError(t, err, "%s\n%s", script, printed)
	assert.Equal(t, root+"/bin/nvcc", strings.TrimSpace(string(printed)))
	assert.NoFileExists(t, shell.Dir+"/planted")
}

func TestTerminalEscapesInAnImageStayText(t *testing.T) {
	f := layouttest.Named(t, "demo")
	entries := entriesOf(t, f)
	for i := range entries {
		entries[i].Name = strings.Replace(entries[i].Name, "/opt/cuda", "/opt/cu\x1b[2J\nda", 1)
	}
	image := it.Push(t, it.Registry(t)+"/odd:1", it.ImageOf(t, v1.Config{}, it.LayerOf(t, it.Tar(t, entries...))))
	for _, args := range [][]string{
		{"inspect", "-v"}, {"check", "-o", "markdown"}, {"check", "-o", "junit"}, {"normalize"}, {"normalize", "-o", "dockerfile"},
		{"recipe", "--arch", "sm_90"}, {"snapshot"}, {"verify", "-o", "script"}, {"diff", fixture("demo")},
	} {
		got := runWith(t.Context(), nil, append(args, image)...)
		assert.Contains(t, got.stdout+got.stderr, "2J", args)
		assert.NotContains(t, got.stdout+got.stderr, "\x1b", args)
		assert.NotContains(t, got.stdout+got.stderr, "\nda", args)
	}
}
