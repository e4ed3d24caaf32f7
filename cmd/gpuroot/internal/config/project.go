package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/recipes"
)

// DefaultProject is the project file that is read when none is named.
const DefaultProject = "gpuroot.yaml"

// maxCells bounds a matrix.
const maxCells = 1000

// ProjectFile is a project as it is written. Its paths start from its own folder.
type ProjectFile struct {
	Version     Word   `yaml:"version,omitempty"`
	Bases       []Base `yaml:"bases"`
	LLVM        Words  `yaml:"llvm"`
	Arch        Words  `yaml:"arch,omitempty"`
	Source      Word   `yaml:"source,omitempty"`
	Mode        Word   `yaml:"mode,omitempty"`
	Target      Word   `yaml:"target,omitempty"`
	Define      Words  `yaml:"define,omitempty"`
	LinkPlugins bool   `yaml:"link-plugins,omitempty"`
	Output      Word   `yaml:"output,omitempty"`
	To          Word   `yaml:"to,omitempty"`
}

// Base is one base image of the matrix.
type Base struct {
	Name     Word  `yaml:"name"`
	Image    Word  `yaml:"image"`
	Platform Word  `yaml:"platform,omitempty"`
	Arch     Words `yaml:"arch,omitempty"`
	CUDA     Word  `yaml:"cuda,omitempty"`
	ROCm     Word  `yaml:"rocm,omitempty"`
}

// Project is a matrix of builds.
type Project struct {
	Dir     string // the project file's folder
	Output  string // where the recipes go, from Dir
	To      string // a repository or OCI folder; each cell's name is its tag
	Target  recipes.Target
	Defines []string
	Cells   []Cell
}

// Cell is one build of the matrix.
type Cell struct {
	Name            string
	Image, Platform string
	Options         recipes.Options
}

// LoadProject reads a project file. A mistake in it is an [*Error].
func LoadProject(name string) (*Project, error) {
	project := &Project{Dir: filepath.Dir(name)}
	_, err := load(name, project.take)
	return project, err
}

var (
	baseName    = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]*$`)
	llvmRelease = regexp.MustCompile(`^(\d+|main)$`)
)

func matching(pattern *regexp.Regexp, what string) func(string) (string, error) {
	return func(text string) (string, error) {
		if !pattern.MatchString(text) {
			return "", fmt.Errorf("%q is not %s", text, what)
		}
		return text, nil
	}
}

func (p *Project) take(file *ProjectFile) error {
	shared := recipes.Options{Source: file.Source.Text, RelativeTo: p.Dir, LinkPlugins: file.LinkPlugins}
	var errs [3]error
	var releases []string
	shared.Mode, errs[0] = one(file.Mode, OneOf("a mode", recipes.Runtimes, recipes.Bootstrap))
	p.Target, errs[1] = one(file.Target, OneOf("a target", recipes.Toolchain, recipes.Configure, recipes.CI))
	releases, errs[2] = each(file.LLVM, matching(llvmRelease, "a major version of LLVM, or main"))
	if err := cmp.Or(checkFormat(file.Version), cmp.Or(errs[:]...)); err != nil {
		return err
	}
	if len(file.Bases) == 0 || len(releases) == 0 {
		return errors.New("it needs the keys bases and llvm")
	}
	p.Target, p.Output, p.To = cmp.Or(p.Target, recipes.Toolchain), cmp.Or(file.Output.Text, "recipes"), file.To.Text
	for _, define := range file.Define {
		if name, _, ok := strings.Cut(define.Text, "="); !ok || name == "" {
			return at(define.Line, "%q is not NAME=VALUE", define.Text)
		}
		p.Defines = append(p.Defines, define.Text)
	}
	for _, base := range file.Bases {
		if len(base.Arch) == 0 {
			base.Arch = file.Arch
		}
		if err := p.addCells(base, releases, shared); err != nil {
			return err
		}
	}
	return nil
}

// addCells adds one build for each release and each entry of arch. An entry with commas is one build for several GPUs.
func (p *Project) addCells(base Base, releases []string, options recipes.Options) error {
	line := max(base.Name.Line, base.Image.Line)
	if base.Name.Text == "" || base.Image.Text == "" || len(base.Arch) == 0 {
		return at(line, "each base needs a name, an image, and an arch of its own or at the top")
	}
	if _, err := one(base.Name, matching(baseName, "a name of small letters, digits, dashes and underscores")); err != nil {
		return err
	}
	options.CUDA, options.ROCm = base.CUDA.Text, base.ROCm.Text
	source := options.Source
	for _, release := range releases {
		for _, entry := range base.Arch {
			var err error
			if options.Archs, err = each(Words{entry}, tool.ParseArch); err != nil {
				return err
			}
			name := base.Name.Text + "-llvm" + release
			for _, arch := range options.Archs {
				name += "-" + string(arch)
			}
			if slices.ContainsFunc(p.Cells, func(c Cell) bool { return c.Name == name }) {
				return at(line, "the build %s is in the matrix twice", name)
			} else if len(p.Cells) == maxCells {
				return at(line, "the matrix has more than %d builds", maxCells)
			}
			options.LLVM, options.Source = release, strings.ReplaceAll(source, "{llvm}", release)
			p.Cells = append(p.Cells, Cell{Name: name, Image: base.Image.Text, Platform: base.Platform.Text, Options: options})
		}
	}
	return nil
}
