//go:build real

package cli_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/require"

	it "github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/recipes/buildkit/buildkittest"
)

// built builds the command as users get it.
func built(t testing.TB) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "gpuroot")
	it.Run(t, "go", "build", "-o", name, "github.com/gpuroot/gpuroot/cmd/gpuroot")
	return name
}

// measure runs a program once with its output thrown away, and reports its time and peak memory.
func measure(b *testing.B, label, searchPath string, args ...string) {
	b.Helper()
	// A child of this process would start with this process's peak memory as its own.
	peak := filepath.Join(b.TempDir(), "peak")
	command := exec.CommandContext(b.Context(), "/usr/bin/time", append([]string{"-f", "%M", "-o", peak}, args...)...)
	command.Env = append(os.Environ(), "PATH="+searchPath)
	b.ReportMetric(seconds(func() { require.NoError(b, command.Run(), args) }), label+"-s")
	text, err := os.ReadFile(peak)
	require.NoError(b, err)
	kilobytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	require.NoError(b, err)
	b.ReportMetric(kilobytes/1024, label+"-MB")
}

func seconds(work func()) float64 {
	start := time.Now()
	work()
	return time.Since(start).Seconds()
}

func BenchmarkRead(b *testing.B) {
	gpuroot, crane := built(b), it.Folder(b, "conda", "crane", "0")+"/bin/crane"
	for _, name := range []string{"tools", "opt-cuda-rocm", "million", "debian12-cuda"} {
		b.Run(name, func(b *testing.B) {
			image := it.RealRegistry(b) + "/image:1"
			if name == "million" {
				entries := make([]it.Entry, 1_000_000)
				for i := range entries {
					entries[i] = it.File(fmt.Sprintf("usr/share/package-%d/folder-%d/file-%d.py", i/1000, i/20, i), "")
				}
				it.Push(b, image, it.ImageOf(b, v1.Config{}, it.LayerOf(b, it.Tar(b, entries...))))
			} else {
				it.Copy(b, "oci-dir:"+it.Real(b, name), image)
			}
			cache := b.TempDir()
			measure(b, "crane", "", crane, "export", image, os.DevNull)
			measure(b, "cold", "", gpuroot, "inspect", image, "--cache-dir", b.TempDir())
			measure(b, "igzip", "/usr/bin", gpuroot, "inspect", image, "--cache-dir", cache)
			measure(b, "warm", "", gpuroot, "inspect", image, "--cache-dir", cache)
		})
	}
}

func BenchmarkNormalize(b *testing.B) {
	rig := rig{builder: buildkittest.Fresh(b), registry: it.RealRegistry(b)}
	gpuroot, base := built(b), rig.push(b, "debian12-cuda")
	var uploaded atomic.Int64
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(&url.URL{Scheme: "http", Host: rig.registry})
		r.Out.Host = r.In.Host
	}}
	counting := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = countedBody{r.Body, &uploaded}
		proxy.ServeHTTP(w, r)
	}))
	defer counting.Close()
	host := strings.TrimPrefix(counting.URL, "http://")
	it.Run(b, gpuroot, "inspect", base)
	measure(b, "gpuroot", "", gpuroot, "normalize", host+"/debian12-cuda:base", "--to", host+"/other:1")
	b.ReportMetric(float64(uploaded.Load()), "uploaded-B")
	b.ReportMetric(seconds(func() {
		rig.buildctl(b, "FROM "+base+"\nRUN ln -s /usr/lib/cuda /usr/local/cuda", "--output", "type=image,push=true,name="+rig.registry+"/third:1")
	}), "buildkit-s")
}

func BenchmarkRebuild(b *testing.B) {
	rig := rig{builder: buildkittest.Fresh(b), registry: it.RealRegistry(b)}
	base, source := rig.push(b, "opt-cuda"), filepath.Join(b.TempDir(), "llvm")
	it.Run(b, "cp", "-a", it.Folder(b, "llvm", "22"), source)
	build := func() {
		exits(b, 0, "build", base, "--builder", rig.builder, "--arch", "sm_90", "--source", source, "--to", rig.registry+"/opt-cuda:built")
	}
	b.ReportMetric(seconds(build), "first-s")
	b.ReportMetric(seconds(build), "unchanged-s")
	it.Run(b, "sh", "-c", "echo 'int edited;' >>"+source+"/offload/libomptarget/device.cpp")
	b.ReportMetric(seconds(build), "edited-s")
}

type countedBody struct {
	io.ReadCloser

	total *atomic.Int64
}

func (c countedBody) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.total.Add(int64(n))
	return n, err
}
