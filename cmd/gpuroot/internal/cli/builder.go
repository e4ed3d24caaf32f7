package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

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

// solve runs a job on a subject. A base that the builder cannot reach is first copied to where it can.
func (a *App) solve(ctx context.Context, builder *buildkit.Builder, s *subject, job buildkit.Job, progress io.Writer) (string, error) {
	job.Base, job.Login = s.base(), registry.NewLogins().For
	if !job.Base.IsImage() {
		return "", usagef("%s is not an image, so nothing can be run in it", s.location)
	}
	switch inDocker := builder.Address == buildkit.DockerAddress; {
	case job.Base.Reference != "" || job.Base.OCIDir != "" && !inDocker:
	case inDocker && s.location.Scheme == images.Docker:
		job.BaseInDocker = s.location.Name
	default:
		copied, remove, err := scratchImage(ctx, inDocker)
		if err != nil {
			return "", err
		}
		defer remove()
		if job.Base.Digest, err = a.copyBase(ctx, s, copied); err != nil {
			return "", err
		}
		if job.Base.OCIDir = copied.Name; inDocker {
			job.BaseInDocker = copied.Name
		}
	}
	a.bars.finish()
	if a.quiet {
		progress = io.Discard
	}
	return builder.Solve(ctx, job, progress)
}

// scratchImage is a place to keep an image for the length of a build: a name in Docker's store, or an OCI folder.
func scratchImage(ctx context.Context, inDocker bool) (place images.Location, remove func(), err error) {
	if inDocker {
		place = images.Location{Scheme: images.Docker, Name: "gpuroot-scratch:" + strings.ToLower(rand.Text())}
		return place, func() { _ = exec.CommandContext(context.WithoutCancel(ctx), "docker", "image", "rm", place.Name).Run() }, nil
	}
	dir, err := os.MkdirTemp("", "gpuroot-image-")
	return images.Location{Scheme: images.OCIDir, Name: dir}, func() { _ = os.RemoveAll(dir) }, err
}

func (a *App) copyBase(ctx context.Context, s *subject, to images.Location) (digest string, err error) {
	artifact, err := s.image.Apply(ctx, images.Change{})
	if err == nil {
		err = images.Write(ctx, to, artifact, a.imageOptions())
	}
	if err != nil {
		return "", err
	}
	return artifact.Digest()
}
