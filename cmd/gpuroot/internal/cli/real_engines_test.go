//go:build real

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	it "github.com/gpuroot/gpuroot/images/imagestest"
)

// startDocker starts a Docker daemon of the test's own, and points the docker command at it.
func startDocker(t *testing.T) {
	t.Helper()
	programs := it.Folder(t, "docker")
	dir, err := os.MkdirTemp("", "d") //nolint:usetesting // a socket's path has to be short
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	t.Setenv("PATH", programs+":"+os.Getenv("PATH"))
	t.Setenv("DOCKER_HOST", "unix://"+dir+"/socket")
	t.Setenv("DOCKER_CONFIG", dir)
	write(t, dir+"/config.json", fmt.Sprintf(`{"cliPluginsExtraDirs":[%q]}`, programs))
	containerd := write(t, dir+"/containerd.toml", fmt.Sprintf("version = 2\nroot = %q\nstate = %q\ndisabled_plugins = ['io.containerd.grpc.v1.cri']\n", dir+"/c", dir+"/s"))
	it.Serve(t, exec.CommandContext(t.Context(), "containerd", "--config", containerd, "--address", dir+"/containerd"), "unix", dir+"/containerd")
	it.Serve(t, exec.CommandContext(t.Context(), "dockerd", "--iptables=false", "--ip-forward=false", "--bridge=none", "--containerd", dir+"/containerd",
		"--config-file", write(t, dir+"/daemon.json", "{}"), "--data-root", dir+"/data", "--exec-root", dir+"/run", "--pidfile", dir+"/pid", "-H", "unix://"+dir+"/socket",
	), "unix", dir+"/socket")
}

func sameLayout(t *testing.T, want, got string) {
	t.Helper()
	assert.Equal(t, inspected(t, want).Consumers, inspected(t, got).Consumers, got)
}

func TestFullDocker(t *testing.T) {
	startDocker(t)
	base := it.Copy(t, "oci-dir:"+it.Real(t, "aomp-14"), it.RealRegistry(t)+"/aomp:1")
	exits(t, 0, "normalize", base, "--to", "docker:fixed")
	assert.Equal(t, "gpuroot/rocm\n", it.Run(t, "docker", "run", "--rm", "--network=none", "fixed", "readlink", "/opt/rocm"))
	exits(t, 0, "verify", "docker:fixed", "--builder", "docker")
	exits(t, 1, "verify", "oci-dir:"+it.Real(t, "aomp-14"), "--builder", "docker")

	dir := filepath.Dir(write(t, t.TempDir()+"/Dockerfile", exits(t, 0, "normalize", base, "-o", "dockerfile").stdout))
	it.Run(t, "docker", "build", "--network=none", "--tag", "built", dir)
	it.Run(t, "docker", "save", "--output", dir+"/saved.tar", "built")
	sameLayout(t, "docker:fixed", dir+"/saved.tar")

	project := newProject(t)
	exits(t, 0, "recipe", "-f", project)
	t.Chdir(filepath.Dir(project))
	assert.Contains(t, it.Run(t, "docker", "buildx", "bake", "--file", "recipes/docker-bake.json", "--print"), "registry.example.org/offload:cuda-llvm22-sm_90")
}

func TestFullDockerBuildsARecipe(t *testing.T) {
	startDocker(t)
	base, source := it.Copy(t, "oci-dir:"+it.Real(t, "opt-cuda"), it.RealRegistry(t)+"/opt-cuda:1"), it.Folder(t, "llvm", "22")
	dockerfile := write(t, t.TempDir()+"/Dockerfile", exits(t, 0, "recipe", base, "--arch", "sm_90", "--source", source).stdout)
	it.Run(t, "docker", "build", "--network=host", "--file", dockerfile, "--tag", "offload", source)
	assert.Contains(t, it.Run(t, "docker", "run", "--rm", "--network=none", "offload", "sh", "-c",
		reduction+"clang -fopenmp -fopenmp-targets=x86_64-pc-linux-gnu sum.c && OMP_TARGET_OFFLOAD=MANDATORY ./a.out"), "sum=5000050000 ")
}

func TestFullPodmanAndApptainer(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", os.Getenv("PATH")+":"+it.Folder(t, "conda", "podman", "5")+"/bin:"+it.Folder(t, "conda", "apptainer", "1")+"/bin")
	base := "oci-dir:" + it.Real(t, "aomp-14")
	t.Setenv("HOME", dir)
	t.Setenv("CONTAINERS_STORAGE_CONF", write(t, dir+"/storage.conf", fmt.Sprintf("[storage]\ndriver = 'vfs'\ngraphroot = %q\nrunroot = %q\n", dir+"/graph", dir+"/run")))
	write(t, dir+"/.config/containers/policy.json", `{"default":[{"type":"insecureAcceptAnything"}]}`)
	sameLayout(t, base, it.Copy(t, base, "podman:localhost/aomp:1"))
	it.Run(t, "apptainer", "build", "--mksquashfs-args", "-comp zstd -Xcompression-level 1", dir+"/image.sif", it.Copy(t, base, "oci-archive:"+dir+"/image.tar"))
	sameLayout(t, base, dir+"/image.sif")
}
