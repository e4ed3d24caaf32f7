package images_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images"
	it "github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/images/index"
)

// faulty is a registry with one image of one large layer. serve answers the requests for that layer.
func faulty(t *testing.T, serve func(w http.ResponseWriter, rest []byte, request int)) string {
	t.Helper()
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	layer := it.LayerOf(t, it.Tar(t, it.File("noise.big", string(noise)), it.File("last", "whole")))
	digest, err := layer.Digest()
	require.NoError(t, err)
	var requests atomic.Int32
	host := it.Registry(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, digest.Hex) {
				next.ServeHTTP(w, r)
				return
			}
			offset, _ := strconv.Atoi(strings.Trim(r.Header.Get("Range"), "bytes=-"))
			r.Header.Del("Range")
			stored := httptest.NewRecorder()
			next.ServeHTTP(stored, r)
			if size := stored.Body.Len(); offset > 0 {
				w.Header().Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", offset, size-1, size))
				w.WriteHeader(http.StatusPartialContent)
			}
			serve(w, stored.Body.Bytes()[offset:], int(requests.Add(1)))
		})
	})
	return it.Push(t, host+"/faulty:1", it.ImageOf(t, v1.Config{}, layer))
}

func send(w http.ResponseWriter, body []byte) {
	_, _ = w.Write(body)
	_ = http.NewResponseController(w).Flush()
}

func TestABadBlobIsAnErrorAndIsNotCached(t *testing.T) {
	for cause, serve := range map[string]func(http.ResponseWriter, []byte, int){
		"cut short": func(w http.ResponseWriter, blob []byte, _ int) { send(w, blob[:len(blob)/2]) },
		"does not match its digest": func(w http.ResponseWriter, blob []byte, _ int) {
			blob[4]++ // gzip's time stamp, which only the digest covers
			send(w, blob)
		},
		"longer than": func(w http.ResponseWriter, blob []byte, _ int) { send(w, append(blob, blob...)) },
		"503":         func(w http.ResponseWriter, _ []byte, _ int) { w.WriteHeader(http.StatusServiceUnavailable) },
		"stalled": func(w http.ResponseWriter, blob []byte, _ int) {
			send(w, blob[:10])
			time.Sleep(time.Second)
		},
	} {
		t.Run(cause, func(t *testing.T) {
			t.Parallel()
			options := quick
			if options.CacheDir = t.TempDir(); cause == "stalled" {
				options.Patience.Stall = 500 * time.Millisecond
			}
			_, err := tryRead(t, faulty(t, serve), "", options)
			require.ErrorContains(t, err, cause)
			usage, err := index.Cache{Dir: options.CacheDir}.Prune(index.MaxCacheBytes)
			require.NoError(t, err)
			assert.Zero(t, usage.Layers)
		})
	}
}

func TestDroppedDownloadsResumeAndBusyRegistriesAreRetried(t *testing.T) {
	var sent atomic.Int64
	source := faulty(t, func(w http.ResponseWriter, rest []byte, request int) {
		if request <= 2 {
			w.WriteHeader([]int{http.StatusTooManyRequests, http.StatusBadGateway}[request-1])
			return
		}
		part := rest[:min(len(rest), 200<<10)]
		sent.Add(int64(len(part)))
		if send(w, part); len(part) < len(rest) {
			panic(http.ErrAbortHandler)
		}
	})
	image := read(t, source, quick)
	assert.Equal(t, "whole", text(t, image, "last"))
	assert.Less(t, sent.Load(), 2*image.Layers[0].Size)
}

// private is a registry whose tokens last for two requests.
func private(t *testing.T) (source, host string) {
	t.Helper()
	var locked atomic.Bool
	var uses atomic.Int32
	host = it.Registry(t, func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch user, password, _ := r.BasicAuth(); {
			case r.URL.Path == "/token" && user == "me" && password == "hunter2":
				uses.Store(0)
				send(w, []byte(`{"token":"good"}`))
			case !locked.Load() || r.Header.Get("Authorization") == "Bearer good" && uses.Add(1) <= 2:
				next.ServeHTTP(w, r)
			default:
				w.Header().Set("WWW-Authenticate", fmt.Sprintf(`Bearer realm="http://%s/token"`, r.Host))
				w.WriteHeader(http.StatusUnauthorized)
			}
		})
	})
	defer locked.Store(true)
	return it.Push(t, host+"/private:1", it.ImageOf(t, v1.Config{}, it.LayerOf(t, it.Tar(t, it.File("a", "private"))))), host
}

func TestLoginsComeFromDockersAndPodmansFiles(t *testing.T) {
	source, host := private(t)
	auths := func(password string) string {
		return fmt.Sprintf(`{"auths":{%q:{"auth":%q}}}`, host, base64.StdEncoding.EncodeToString([]byte("me:"+password)))
	}
	for name, c := range map[string]struct{ file, text, refusal string }{
		"docker": {"docker/config.json", auths("hunter2"), ""},
		"podman": {"run/containers/auth.json", auths("hunter2"), ""},
		"helper": {"docker/config.json", `{"credsStore":"test"}`, ""},
		"wrong":  {"docker/config.json", auths("hunter3"), "the login came from .*docker/config.json"},
		"none":   {"docker/config.json", "{}", "no login was found in .*docker/config.json"},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			for variable, value := range map[string]string{
				"HOME": home, "DOCKER_CONFIG": home + "/docker", "XDG_RUNTIME_DIR": home + "/run", "XDG_CONFIG_HOME": home, "REGISTRY_AUTH_FILE": "", "PATH": home,
			} {
				t.Setenv(variable, value)
			}
			require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(home, c.file)), 0o700))
			require.NoError(t, os.WriteFile(filepath.Join(home, c.file), []byte(c.text), 0o600))
			require.NoError(t, os.WriteFile(home+"/docker-credential-test", []byte("#!/bin/sh\necho '{\"Username\":\"me\",\"Secret\":\"hunter2\"}'\n"), 0o700))
			image, err := tryRead(t, source, "", quick)
			if c.refusal == "" {
				require.NoError(t, err)
				assert.Equal(t, "private", text(t, image, "a"))
				return
			}
			require.Error(t, err)
			assert.Regexp(t, c.refusal, err.Error())
			assert.NotContains(t, err.Error(), "hunter")
		})
	}
}

func TestAFailedWriteLeavesTheDestination(t *testing.T) {
	good := it.Push(t, it.Registry(t)+"/sample:1", sample(t))
	broken, err := images.Open(t.Context(), images.Location{Scheme: images.Registry, Name: faulty(t, func(w http.ResponseWriter, blob []byte, _ int) {
		send(w, blob[:len(blob)/2])
	})}, quick)
	require.NoError(t, err)
	artifact, err := broken.With(nil)
	require.NoError(t, err)
	for _, scheme := range []images.Scheme{images.OCIDir, images.OCIArchive, images.DockerArchive} {
		dir := t.TempDir()
		dest := images.Location{Scheme: scheme, Name: filepath.Join(dir, "out")}
		it.Copy(t, good, dest.String())
		before := it.Run(t, "find", dir, "-type", "f")
		require.Error(t, images.Write(t.Context(), dest, artifact, quick), scheme)
		requireSample(t, read(t, dest.String(), quick))
		assert.Equal(t, before, it.Run(t, "find", dir, "-type", "f"))
	}
}
