package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/containerd/log"
	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/config"
	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/recipes"
)

// projectFlags are the flags that go with a project file. The file says the rest.
var projectFlags = []string{
	"file", "check", "builder", "builder-tls", "cache-from", "cache-to", "build-arg", "secret", "force", "verbose", "quiet", "insecure", "cache-dir",
}

// cell is one build of a project, with its base read.
type cell struct {
	name    string
	subject *subject
	recipe  *recipes.Recipe
}

func loadProject(cmd *cobra.Command, f *recipeFlags) (*config.Project, error) {
	var err error
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains(projectFlags, flag.Name) {
			err = usagef("--%s needs a SRC; with a project file, set it there", flag.Name)
		}
	})
	if _, statErr := os.Stat(config.DefaultProject); err == nil && f.project == "" && statErr != nil {
		err = usagef("name a SRC, or write a %s", config.DefaultProject)
	}
	if err != nil {
		return nil, err
	}
	return config.LoadProject(cmp.Or(f.project, config.DefaultProject))
}

// rooted makes a source or destination that is written in a project file start from that file's folder.
func rooted(text, dir string, parse func(string) (images.Location, error)) string {
	if _, err := os.Stat(filepath.Join(dir, text)); err == nil && !filepath.IsAbs(text) {
		return filepath.Join(dir, text)
	}
	location, err := parse(text)
	if err != nil || filepath.IsAbs(location.Name) || slices.Contains([]images.Scheme{images.Registry, images.Docker, images.Podman, images.Host}, location.Scheme) {
		return text
	}
	location.Name = filepath.Join(dir, location.Name)
	return location.String()
}

// withCells reads the project's bases and makes every recipe, so that one refusal stops the run before anything is written.
func (a *App) withCells(ctx context.Context, project *config.Project, f *recipeFlags, use func([]cell) error) error {
	var cells []cell
	for _, c := range project.Cells {
		flags := *f
		flags.options, flags.platform, flags.defines = c.Options, c.Platform, project.Defines
		flags.Archs, flags.CUDA, flags.ROCm = c.Options.Archs, c.Options.CUDA, c.Options.ROCm
		recipe, s, err := a.newRecipe(ctx, rooted(c.Image, project.Dir, images.ParseSource), &flags)
		if err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
		defer s.Close()
		// What is written must not depend on the folder that the command runs in.
		recipe.Base.Name = c.Image
		for _, dir := range []*string{&recipe.Base.OCIDir, &recipe.Base.RootFS} {
			if relative, err := filepath.Rel(project.Dir, *dir); err == nil && *dir != "" && (filepath.IsLocal(relative) || !filepath.IsAbs(*dir)) {
				*dir = relative
			}
		}
		cells = append(cells, cell{name: c.Name, subject: s, recipe: recipe})
	}
	return use(cells)
}

func (a *App) writeProject(cmd *cobra.Command, f *recipeFlags, checkOnly bool) error {
	project, err := loadProject(cmd, f)
	if err != nil {
		return err
	}
	return a.withCells(cmd.Context(), project, f, func(cells []cell) error {
		matrix := recipes.Matrix{Output: project.Output, Target: project.Target, Recipes: map[string]*recipes.Recipe{}}
		if to, err := images.ParseDest(project.To); err == nil && (to.Scheme == images.Registry || to.Scheme == images.Docker) {
			matrix.Repository = to.Name
		}
		for _, c := range cells {
			matrix.Recipes[c.name] = c.recipe
		}
		files, err := matrix.Files()
		if err != nil {
			return err
		}
		return a.syncFiles(cmd.Context(), filepath.Join(project.Dir, project.Output), files, checkOnly)
	})
}

// syncFiles brings a folder up to date, or only says what is stale. It removes no file but those of an earlier matrix.
func (a *App) syncFiles(ctx context.Context, dir string, files map[string]string, checkOnly bool) error {
	earlier, _ := os.ReadFile(filepath.Join(dir, recipes.BakeFile)) // there is none the first time
	names := slices.Sorted(maps.Keys(files))
	names = append(names, slices.DeleteFunc(recipes.DockerfilesOf(earlier), func(name string) bool { return files[name] != "" })...)
	var stale []string
	for _, name := range names {
		file := filepath.Join(dir, name)
		if old, _ := os.ReadFile(file); string(bytes.ReplaceAll(old, []byte("\r\n"), []byte("\n"))) == files[name] {
			continue
		}
		stale = append(stale, file)
		var err error
		switch {
		case checkOnly:
		case files[name] == "":
			log.G(ctx).Infof("removed %s", file)
			err = os.Remove(file)
		default:
			log.G(ctx).Infof("wrote %s", file)
			err = errors.Join(os.MkdirAll(dir, 0o755), renameio.WriteFile(file, []byte(files[name]), 0o644))
		}
		if err != nil {
			return err
		}
	}
	if !checkOnly || len(stale) == 0 {
		return nil
	}
	return cmp.Or(a.page(func(t *render.Text) {
		for _, file := range stale {
			t.Printf("stale: %s", file)
		}
		t.Printf("Run gpuroot recipe, and commit what it writes.")
	}), error(statusFails))
}

func (a *App) buildProject(cmd *cobra.Command, f *buildFlags) error {
	ctx := cmd.Context()
	project, err := loadProject(cmd, &f.recipeFlags)
	if err != nil {
		return err
	}
	flags := make([]buildFlags, len(project.Cells))
	for i, c := range project.Cells {
		flags[i] = *f
		if flags[i].target = project.Target; project.To != "" {
			flags[i].to = rooted(project.To+":"+c.Name, project.Dir, images.ParseDest)
		}
		if err := a.checkDest(ctx, &flags[i].destination, rooted(c.Image, project.Dir, images.ParseSource)); err != nil {
			return err
		}
	}
	return a.withCells(ctx, project, &f.recipeFlags, func(cells []cell) error {
		builder, err := a.connect(ctx, f.reach)
		if err != nil {
			return err
		}
		defer builder.Close()
		// BuildKit runs the steps that the builds have in common once.
		var group errgroup.Group
		var turn sync.Mutex
		errs := make([]error, len(cells))
		for i, c := range cells {
			group.Go(func() error {
				errs[i] = a.build(ctx, builder, c.subject, c.recipe, &flags[i], &labelled{w: a.Stderr, turn: &turn, label: c.name})
				return ctx.Err()
			})
		}
		return cmp.Or(group.Wait(), a.sumUp(cells, errs))
	})
}

func (a *App) sumUp(cells []cell, errs []error) error {
	status := statusOK
	err := a.page(func(t *render.Text) {
		for i, c := range cells {
			if status = max(status, statusOf(errs[i])); errs[i] != nil {
				t.Line(render.Cell{Text: "FAIL ", Color: render.Red}, render.Cell{Text: c.name + ": " + errs[i].Error()})
			} else {
				t.Line(render.Cell{Text: "PASS ", Color: render.Green}, render.Cell{Text: c.name})
			}
		}
	})
	return cmp.Or(err, status.asError())
}

// labelled puts a build's name before each line of its progress, and keeps lines of several builds whole.
type labelled struct {
	w       io.Writer
	turn    *sync.Mutex
	label   string
	pending []byte
}

func (l *labelled) Write(p []byte) (int, error) {
	l.turn.Lock()
	defer l.turn.Unlock()
	l.pending = append(l.pending, p...)
	for {
		line, rest, whole := bytes.Cut(l.pending, []byte("\n"))
		if !whole {
			return len(p), nil
		}
		l.pending = rest
		if _, err := fmt.Fprintf(l.w, "%s | %s\n", l.label, line); err != nil {
			return 0, err
		}
	}
}
