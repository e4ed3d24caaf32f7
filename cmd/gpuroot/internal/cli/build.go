package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"

	"github.com/containerd/log"
	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/recipes"
	"github.com/gpuroot/gpuroot/recipes/buildkit"
)

type buildFlags struct {
	recipeFlags
	destination

	reach              buildkit.Reach
	cacheFrom, cacheTo []string
}

func (a *App) buildCommand() *cobra.Command {
	var f buildFlags
	cmd := &cobra.Command{
		Use:   "build [SRC]",
		Short: "Build LLVM offload on an image, through BuildKit",
		Long:  "build solves the Dockerfile that recipe prints. With no SRC it builds the matrix of a project file.",
		Example: `  gpuroot build nvidia/cuda:12.9.1-devel-ubuntu24.04 --arch sm_90 --to docker:offload
  gpuroot build oci-dir:base --arch gfx90a --source ~/llvm-project --target configure`,
		Args: cobra.MaximumNArgs(1),
	}
	f.addRecipeFlags(cmd)
	f.addDestFlags(cmd, "write the built image to `DEST`")
	addBuilderFlags(cmd, &f.reach)
	cmd.Flags().StringArrayVar(&f.cacheFrom, "cache-from", nil, "a `cache` to start from, as buildctl's --import-cache takes it")
	cmd.Flags().StringArrayVar(&f.cacheTo, "cache-to", nil, "a `cache` to fill, as buildctl's --export-cache takes it")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		if len(args) == 0 {
			return a.buildProject(cmd, &f)
		}
		if err := a.checkDest(ctx, &f.destination, args[0]); err != nil {
			return err
		}
		recipe, s, err := a.newRecipe(ctx, args[0], &f.recipeFlags)
		if err != nil {
			return err
		}
		defer s.Close()
		builder, err := a.connect(ctx, f.reach)
		if err != nil {
			return err
		}
		defer builder.Close()
		return a.build(ctx, builder, s, recipe, &f, a.Stderr)
	}
	return cmd
}

// proxyVariables are passed on unasked. BuildKit keeps them out of the image and of its cache keys.
var proxyVariables = []string{"HTTP_PROXY", "HTTPS_PROXY", "FTP_PROXY", "NO_PROXY", "ALL_PROXY"}

func (f *buildFlags) job(recipe *recipes.Recipe) (buildkit.Job, error) {
	job := buildkit.Job{
		Target: string(f.target), Context: recipe.SourceDir(), BuildArgs: f.buildArgValues(), CacheFrom: f.cacheFrom, CacheTo: f.cacheTo,
	}
	for _, name := range proxyVariables {
		if value := cmp.Or(job.BuildArgs[name], os.Getenv(name), os.Getenv(strings.ToLower(name))); value != "" {
			job.BuildArgs[name] = value
		}
	}
	for _, spec := range f.secrets {
		_, secret := splitSecret(spec)
		job.Secrets = append(job.Secrets, secret)
	}
	var err error
	job.Dockerfile, err = recipe.Dockerfile()
	return job, err
}

func (a *App) build(ctx context.Context, builder *buildkit.Builder, s *subject, recipe *recipes.Recipe, f *buildFlags, progress io.Writer) error {
	job, err := f.job(recipe)
	if err != nil {
		return err
	}
	for _, note := range recipe.Notes {
		log.G(ctx).Info(note)
	}
	// The builder pushes by itself. For anywhere else it hands the image over first.
	var handover images.Location
	switch inDocker := builder.Address == buildkit.DockerAddress; {
	case f.to == "":
	case inDocker && f.location.Scheme == images.Docker:
		job.Output.Docker = f.location.Name
	case !inDocker && f.location.Scheme == images.Registry:
		job.Output = buildkit.Output{Push: f.location.Name, Insecure: a.insecure}
	default:
		var remove func()
		if handover, remove, err = scratchImage(ctx, inDocker); err != nil {
			return err
		}
		defer remove()
		if inDocker {
			job.Output.Docker = handover.Name
		} else {
			job.Output.OCIDir = handover.Name
		}
	}
	digest, err := a.solve(ctx, builder, s, job, progress)
	switch {
	case err != nil:
		return err
	case handover.Name != "":
		return a.copyImage(ctx, handover, f.location)
	case f.to == "":
		log.G(ctx).Info("the build passed; pass --to DEST to keep the image")
	default:
		log.G(ctx).Infof("wrote %s (%s)", f.location, digest)
	}
	return nil
}

func (a *App) copyImage(ctx context.Context, from, to images.Location) error {
	source, err := images.Open(ctx, from, a.imageOptions())
	if err != nil {
		return err
	}
	defer source.Close()
	artifact, err := source.With(nil)
	if err != nil {
		return err
	}
	return a.write(ctx, to, artifact)
}
