package cli

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/containerd/log"
	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/images/registry"
	"github.com/gpuroot/gpuroot/recipes/buildkit"
)

func addBuilderFlags(cmd *cobra.Command, reach *buildkit.Reach) {
	cmd.Flags().StringVar(&reach.Address, "builder", "", "BuildKit's `address`, or docker (default $BUILDKIT_HOST, else one is looked for)")
	cmd.Flags().StringVar(&reach.TLSDir, "builder-tls", "", "a `folder` with ca.pem, cert.pem and key.pem, for a tcp:// builder")
}

func (a *App) connect(ctx context.Context, reach buildkit.Reach) (*buildkit.Builder, error) {
	reach.Address = cmp.Or(reach.Address, os.Getenv("BUILDKIT_HOST"))
	reach.Sockets, reach.StateDir = a.BuilderSockets, filepath.Join(cmp.Or(a.cacheFolder(), os.TempDir()), "buildkit")
	builder, err := buildkit.Connect(ctx, reach)
	if err == nil {
		log.G(ctx).Debugf("the builder is %s", builder.Address)
	}
	return builder, err
}

// solve runs a job on a subject. A base that is neither in a registry nor in an OCI folder is first copied to one.
func (a *App) solve(ctx context.Context, builder *buildkit.Builder, s *subject, job buildkit.Job, progress io.Writer) (string, error) {
	job.Base, job.Login = s.base(), registry.NewLogins().For
	if !job.Base.IsImage() {
		return "", usagef("%s is not an image, so nothing can be run in it", s.location)
	}
	if job.Base.Reference == "" && job.Base.OCIDir == "" {
		dir, err := os.MkdirTemp("", "gpuroot-base-")
		if err != nil {
			return "", err
		}
		defer os.RemoveAll(dir)
		artifact, err := s.image.Apply(ctx, images.Change{})
		if err == nil {
			err = images.Write(ctx, images.Location{Scheme: images.OCIDir, Name: dir}, artifact, a.imageOptions())
		}
		if err != nil {
			return "", err
		}
		job.Base.OCIDir = dir
		if job.Base.Digest, err = artifact.Digest(); err != nil {
			return "", err
		}
	}
	a.bars.finish()
	if a.quiet {
		progress = io.Discard
	}
	return builder.Solve(ctx, job, progress)
}
