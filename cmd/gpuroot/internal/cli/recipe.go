package cli

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/layout/view"
	"github.com/gpuroot/gpuroot/recipes"
)

// recipeFlags are shared by recipe and build.
type recipeFlags struct {
	question

	options   recipes.Options
	target    recipes.Target
	clangFrom string
	buildArgs []string
	secrets   []string
	project   string
}

func (f *recipeFlags) addRecipeFlags(cmd *cobra.Command) {
	f.addSystemFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.options.LLVM, "llvm", "", "LLVM's major `version`, or main (default the source folder's, else the newest)")
	flags.StringVar(&f.options.Source, "source", "", "LLVM's `source`: a folder, URL.git#REF or URL#sha256=HEX (default upstream's tag)")
	choiceFlag(cmd, &f.options.Mode, "mode", "", "what to build (default runtimes where a clang can be had)", recipes.Runtimes, recipes.Bootstrap)
	f.target = recipes.Toolchain
	choiceFlag(cmd, &f.target, "target", "", "the stage to build", recipes.Toolchain, recipes.Configure, recipes.CI)
	flags.StringVar(&f.clangFrom, "clang-from", "", "an `image` in a registry to take a built clang from")
	versionFlag(cmd, &f.options.CMake, "cmake", "the base's CMake, where its files do not tell")
	flags.BoolVar(&f.options.LinkPlugins, "link-plugins", false, "link libcuda and libhsa, and fail if LLVM would not")
	flags.StringArrayVar(&f.buildArgs, "build-arg", nil, "a `NAME[=VALUE]` for the package steps")
	flags.StringArrayVar(&f.secrets, "secret", nil, "a `secret` for the package steps: id=ID,src=FILE[,target=PATH]")
	flags.Var(&parsed{kind: "NAME[:UID]", set: func(text string) (err error) {
		name, uid, hasUID := strings.Cut(text, ":")
		if f.options.Worker.Name = name; hasUID {
			f.options.Worker.UID, err = strconv.Atoi(uid)
		}
		return err
	}}, "worker", "the account that the ci target runs as")
	flags.IntVar(&f.options.Worker.RenderGID, "render-gid", 0, "the host's render `group`, for that account")
	flags.StringVarP(&f.project, "file", "f", "", "a project `file` with a matrix, in place of SRC (default gpuroot.yaml)")
	var releases []string
	for _, release := range recipes.Releases[:len(recipes.Releases)-1] {
		releases = append(releases, strconv.Itoa(release.Major))
	}
	complete(cmd, "llvm", append(releases, "main"))
}

func (a *App) recipeCommand() *cobra.Command {
	var f recipeFlags
	var check bool
	cmd := &cobra.Command{
		Use:   "recipe [SRC]",
		Short: "Print the Dockerfile that builds LLVM offload on an image",
		Long:  "With no SRC, recipe writes the Dockerfiles and the bake file of a project file.",
		Example: `  gpuroot recipe testdata/layouts/demo.snapshot --llvm 22 --arch sm_90
  gpuroot recipe host: --arch gfx90a -o cmake > offload.cmake
  gpuroot recipe --check`,
		Args: cobra.MaximumNArgs(1),
	}
	f.addRecipeFlags(cmd)
	output := outputFlag(cmd, asDockerfile, asCMake, asLLB)
	cmd.Flags().BoolVar(&check, "check", false, "write nothing, and fail if a project's recipes are stale")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if len(args) == 0 {
			return a.writeProject(cmd, &f, check)
		}
		if check || f.project != "" {
			return usagef("--check and --file are for a project file; leave out SRC")
		}
		recipe, s, err := a.newRecipe(ctx, args[0], &f)
		if err != nil {
			return err
		}
		defer s.Close()
		switch *output {
		case asCMake:
			return a.print(recipe.CMakeCache())
		case asLLB:
			a.bars.finish()
			return recipe.WriteLLB(ctx, a.Stdout, f.target)
		default:
			return a.print(recipe.Dockerfile())
		}
	}
	return cmd
}

// newRecipe reads the base and decides how to build on it. The caller closes the subject.
func (a *App) newRecipe(ctx context.Context, source string, f *recipeFlags) (*recipes.Recipe, *subject, error) {
	options := f.options
	options.Archs, options.CUDA, options.ROCm = f.Archs, f.CUDA, f.ROCm
	options.BuildArgs = view.Env(f.buildArgValues()).Names()
	for _, spec := range f.secrets {
		secret, _ := splitSecret(spec)
		options.Secrets = append(options.Secrets, secret)
	}
	if err := options.Check(); err != nil {
		return nil, nil, err
	}
	s, err := a.open(ctx, source, &f.question)
	if err != nil {
		return nil, nil, err
	}
	recipe, err := a.recipeOn(ctx, s, f, options)
	if err != nil {
		_ = s.Close() // it was only read
		return nil, nil, err
	}
	return recipe, s, nil
}

func (a *App) recipeOn(ctx context.Context, s *subject, f *recipeFlags, options recipes.Options) (*recipes.Recipe, error) {
	if len(f.env) > 0 && s.image != nil && !s.base().IsHost() {
		options.Env = f.env
	}
	if f.clangFrom != "" {
		donor, err := a.open(ctx, f.clangFrom, &question{platform: s.system.Platform})
		if err != nil {
			return nil, fmt.Errorf("--clang-from: %w", err)
		}
		defer donor.Close()
		options.ClangFrom = new(donor.base())
	}
	return ask(ctx, s, func(view.System) (*recipes.Recipe, error) { return recipes.New(s.base(), options) })
}

// buildArgValues takes a value that is left out from the environment, as Docker does.
func (f *recipeFlags) buildArgValues() map[string]string {
	values := map[string]string{}
	for _, arg := range f.buildArgs {
		name, value, given := strings.Cut(arg, "=")
		if values[name] = value; !given {
			values[name] = os.Getenv(name)
		}
	}
	return values
}

// splitSecret parts what the recipe says of a secret from what BuildKit is told.
func splitSecret(spec string) (secret recipes.Secret, forBuildKit string) {
	var rest []string
	for field := range strings.SplitSeq(spec, ",") {
		name, value, _ := strings.Cut(field, "=")
		if name == "id" {
			secret.ID = value
		}
		if name == "target" {
			secret.Target = value
		} else {
			rest = append(rest, field)
		}
	}
	return secret, strings.Join(rest, ",")
}
