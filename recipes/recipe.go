// Package recipes writes the Dockerfiles, CMake caches and scripts that repair an image and build LLVM's offload
// runtimes on it. The buildkit package solves them, and the probe package asks an image's real tools.
package recipes

import (
	"fmt"
	"slices"

	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Refusal says why a recipe cannot work, and what to do instead.
type Refusal string

func (r Refusal) Error() string { return string(r) }

func refuse(format string, args ...any) error { return Refusal(fmt.Sprintf(format, args...)) }

// Mode is how much of LLVM is built.
type Mode string

// The modes. The zero Mode is runtimes where an upstream clang of the release can be had, else bootstrap.
const (
	Runtimes  Mode = "runtimes"  // the runtimes alone, with a clang that is already built
	Bootstrap Mode = "bootstrap" // clang and lld too
)

// Target is a stage of the Dockerfile that can be built by itself.
type Target string

// The targets.
const (
	Toolchain Target = "toolchain" // the finished compiler, without the build tree
	Configure Target = "configure" // only as far as the checked configure
	CI        Target = "ci"        // dependencies and a CMake cache, for a job that brings its own LLVM checkout
)

// Options describe the build.
type Options struct {
	LLVM        string // a major version or "main"; "" takes it from the source folder, or else the newest release
	Archs       []tool.Arch
	Mode        Mode
	Source      string          // a folder, a git URL with #REF, or a tarball URL with #sha256=HEX; "" is upstream's tag
	RelativeTo  string          // the folder that a relative Source starts from, if that is not the current one
	LinkPlugins bool            // link libcuda and libhsa, which are otherwise opened at run time
	ClangFrom   *Base           // an image to take a built clang from
	CUDA, ROCm  string          // a root or version, to choose among several
	CMake       version.Version // the base's, where its files do not tell
	Env         []string        // NAME=VALUE that the base's system has, but not its image; the recipe sets them
	BuildArgs   []string
	Secrets     []Secret
	Worker      Worker
}

// Secret is a BuildKit secret that the package steps may read.
type Secret struct {
	ID     string
	Target string // "" is /run/secrets/ID
}

// Worker is the account that a ci image runs its jobs as. The zero Worker keeps the base's user.
type Worker struct {
	Name      string
	UID       int // 0 lets the image pick
	RenderGID int // the host's render group, which owns AMD's devices; 0 adds none
}

// Recipe is one description of a build, from which every form is written.
type Recipe struct {
	Options

	Base    Base
	Release Release
	Plan    *layout.Plan
	Prefix  string   // where the result is installed
	Notes   []string // what was decided for the user, and why

	asked    Mode
	source   source
	compiler compiler
	tools    tools
	cuda     *cudaRoots
	rocm     *rocmRoots
}

// New decides how to build on a base. It returns a [Refusal] or a [layout.ChoiceError] for what cannot work.
// The base's -D options go to LLVM's configure.
func New(base Base, options Options) (*Recipe, error) {
	r := &Recipe{Options: options, Base: base, asked: options.Mode}
	for _, step := range []func() error{options.Check, r.checkNames, r.chooseSource, r.chooseTools, r.repair, r.chooseCompiler, r.chooseRoots} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *Recipe) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// Check refuses the options that no base could make right.
func (o Options) Check() error {
	switch {
	case len(o.Archs) == 0:
		return refuse("name the GPUs to build for, such as --arch sm_90 or --arch gfx90a; none is detected at build time")
	case !slices.Contains([]Mode{"", Runtimes, Bootstrap}, o.Mode):
		return refuse("%q is not a mode; use %s or %s", o.Mode, Runtimes, Bootstrap)
	case o.Mode == Bootstrap && o.ClangFrom != nil:
		return refuse("a bootstrap builds its own clang; leave out --clang-from or --mode")
	}
	return nil
}

func (r *Recipe) checkNames() error {
	names := slices.Concat(r.BuildArgs, r.Base.System.Defines.Names())
	for _, secret := range r.Secrets {
		names = append(names, secret.ID)
		if secret.Target != "" && !plainPath.MatchString(secret.Target) {
			return refuse("the target %q of a secret must be an absolute path of letters, digits, dots and dashes", secret.Target)
		}
	}
	if r.Worker.Name != "" {
		names = append(names, r.Worker.Name)
	}
	for _, name := range names {
		if !plainName.MatchString(name) {
			return refuse("%q is not a name of letters, digits, dots, dashes and underscores", name)
		}
	}
	return nil
}

func (r *Recipe) uses(kind toolkit.Kind) bool {
	return slices.ContainsFunc(r.Archs, func(arch tool.Arch) bool { return toolkit.KindFor(arch) == kind })
}

// repair plans for LLVM's build and for the users of the finished image, with the tools that the recipe will install.
func (r *Recipe) repair() (err error) {
	options := layout.Options{
		CUDA: r.CUDA, ROCm: r.ROCm, Archs: r.Archs, AssumeBuildTools: true,
		CMake: r.tools.cmake, Clang: version.Version{r.Release.Major}, Purposes: []layout.Purpose{layout.ForLLVMOffload},
	}
	for kind, purpose := range map[toolkit.Kind]layout.Purpose{toolkit.CUDA: layout.ForCUDA, toolkit.ROCm: layout.ForHIP} {
		if r.uses(kind) {
			options.Purposes = append(options.Purposes, purpose)
		}
	}
	if r.Base.IsHost() {
		options.Within = repair.Nowhere // a cache file can add no files
	}
	r.Plan, err = layout.Normalize(r.Base.System, options)
	return err
}

// repaired looks at the base as the build will find it.
func (r *Recipe) repaired() view.View { return view.New(r.Plan.Repaired) }
