package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/containerd/log"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/distill"
	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
	"github.com/gpuroot/gpuroot/recipes"
)

// subject is a source that has been read: an image, a live machine or a snapshot.
type subject struct {
	location images.Location
	system   view.System
	image    *images.Image      // nil for a snapshot
	snapshot *snapshot.Snapshot // nil for the others
}

func (a *App) cacheFolder() string {
	if dir := cmp.Or(a.cacheDir, os.Getenv("GPUROOT_CACHE_DIR")); dir != "" {
		return dir
	}
	if dir, err := os.UserCacheDir(); err == nil {
		return filepath.Join(dir, "gpuroot")
	}
	return ""
}

func (a *App) imageOptions() images.Options {
	options := images.Options{Distiller: distill.Distiller{}, CacheDir: a.cacheFolder(), Insecure: a.insecure, Stdin: a.Stdin}
	if render.IsTerminal(a.Stderr) && !a.quiet {
		options.Progress = func(label string, size int64, r io.Reader) io.ReadCloser {
			return a.bars.watch(a.Stderr, label, size, r)
		}
	}
	return options
}

// open reads a source. The caller closes the subject.
func (a *App) open(ctx context.Context, text string, q *question) (*subject, error) {
	location, err := images.ParseSource(text)
	if err != nil {
		return nil, err
	}
	options := a.imageOptions()
	if text == images.Stdin {
		buffered := bufio.NewReader(a.Stdin)
		head, _ := buffered.Peek(images.SniffLength) // less is enough for a snapshot
		location.Scheme, options.Stdin = images.Sniff(head), buffered
	}
	if location.Scheme == images.Snapshot {
		return openSnapshot(location, options.Stdin, q)
	}
	source, err := images.Open(ctx, location, options)
	if err != nil {
		return nil, err
	}
	s, err := readPlatform(ctx, source, q.platform, q)
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	return s, nil
}

func readPlatform(ctx context.Context, source *images.Source, platform string, q *question) (*subject, error) {
	image, err := source.Read(ctx, platform)
	if err != nil {
		return nil, err
	}
	if image.Platform == "" {
		image.Platform = view.GuessPlatform(image.Tree)
	}
	if !strings.HasPrefix(image.Platform, "linux/") {
		image.Platform = "linux/" + cmp.Or(strings.TrimPrefix(image.Platform, "/"), "amd64")
	}
	s := &subject{location: source.Location, image: image, system: view.System{Tree: image.Tree, Env: view.ParseEnv(image.Env), Platform: image.Platform}}
	return s, s.adjust(q)
}

func openSnapshot(location images.Location, stdin io.Reader, q *question) (*subject, error) {
	if location.Name != images.Stdin {
		f, err := os.Open(location.Name)
		if err != nil {
			return nil, err
		}
		defer f.Close()
		stdin = f
	}
	taken, err := snapshot.Read(stdin)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", location, err)
	}
	if q.platform != "" && q.platform != taken.Platform {
		return nil, usagef("%s is of %s, not %s; leave out --platform", location, taken.Platform, q.platform)
	}
	s := &subject{location: location, snapshot: taken, system: taken.System}
	return s, s.adjust(q)
}

// adjust lays the user's own variables, options and build folder over the system.
func (s *subject) adjust(q *question) error {
	s.system.Env = s.system.Env.With(view.ParseEnv(q.env))
	s.system.Defines = s.system.Defines.With(view.ParseEnv(q.defines))
	if s.location.Scheme == images.Host {
		s.system.Search = []string{}
	} else if len(q.search) > 0 {
		return usagef("--search is for host: alone; an image is searched whole")
	}
	for _, dir := range q.search {
		absolute, err := filepath.Abs(dir)
		if err == nil {
			_, err = os.Stat(absolute)
		}
		if err != nil {
			return err
		}
		s.system.Search = append(s.system.Search, absolute)
	}
	if q.buildDir == "" {
		return nil
	}
	f, err := os.Open(filepath.Join(q.buildDir, "CMakeCache.txt"))
	if err != nil {
		return err
	}
	defer f.Close()
	s.system.Cache, err = cmake.ReadCache(f)
	return err
}

func (s *subject) Close() error {
	if s.image == nil {
		return nil
	}
	return s.image.Source.Close()
}

func (s *subject) info() render.ImageInfo {
	info := render.ImageInfo{Source: s.location.String(), Platform: s.system.Platform}
	if s.image != nil {
		info.Digest = s.image.Digest
	}
	return info
}

// maxPasses bounds the further passes over an image. Each may uncover a file that names another.
const maxPasses = 3

// ask puts a question to a subject, and again whenever that wanted files whose content had to be fetched first.
func ask[T any](ctx context.Context, s *subject, question func(view.System) (T, error)) (T, error) {
	for pass := 0; ; pass++ {
		answer, err := question(s.system)
		if s.image == nil || pass == maxPasses {
			return answer, err
		}
		fetched, fetchErr := s.image.FetchMissed(ctx)
		if !fetched {
			return answer, cmp.Or(fetchErr, err)
		}
		log.G(ctx).Debug("files that the index did not keep were needed; asking again")
	}
}

// within is the folder that repairs have to stay in: the user's own on a live machine, and none in an image.
func (s *subject) within() string {
	if s.location.Scheme != images.Host {
		return ""
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(cmp.Or(home, os.TempDir()), ".local/share")), "gpuroot")
}

func (s *subject) inspect(ctx context.Context, options layout.Options) (*layout.Report, error) {
	options.Within = s.within()
	report, err := ask(ctx, s, func(system view.System) (*layout.Report, error) { return layout.Inspect(system, options) })
	if err != nil {
		return nil, err
	}
	return report, s.checkReadWhole(ctx, report.Inventory)
}

// checkReadWhole keeps an incomplete read from passing for "no toolkit".
func (s *subject) checkReadWhole(ctx context.Context, inventory toolkit.Inventory) error {
	if len(inventory.Unlisted) == 0 || s.snapshot != nil {
		return nil
	}
	err := fmt.Errorf("%d folders of %s could not be read, such as %s", len(inventory.Unlisted), s.location, inventory.Unlisted[0])
	if len(inventory.Of(toolkit.CUDA))+len(inventory.Of(toolkit.ROCm)) == 0 {
		return fmt.Errorf("%w, and the rest holds no toolkit; run as a user who can read them", err)
	}
	log.G(ctx).Warn(err)
	return nil
}

// base describes the subject as the start of a recipe.
func (s *subject) base() recipes.Base {
	base := recipes.Base{System: s.system, Name: s.location.String(), Partial: s.image == nil}
	if s.image == nil {
		return base
	}
	base.User, base.Digest = s.image.User, s.image.Digest
	switch s.location.Scheme {
	case images.Registry:
		tagged, _, _ := strings.Cut(s.location.Name, "@")
		base.Reference = tagged + "@" + base.Digest
		if ref, err := name.ParseReference(tagged); err == nil && ref.Context().RegistryStr() == name.DefaultRegistry {
			base.Reference = "docker.io/" + ref.Context().RepositoryStr() + ":" + ref.Identifier() + "@" + base.Digest // Podman asks otherwise
		}
	case images.OCIDir:
		base.OCIDir = s.location.Name
	case images.Dir:
		base.RootFS = s.location.Name
	default:
	}
	return base
}
