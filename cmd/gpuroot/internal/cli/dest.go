package cli

import (
	"context"

	"github.com/containerd/log"
	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/images"
)

// destination is the --to flag.
type destination struct {
	to       string
	force    bool
	location images.Location // set by checkDest
}

func (d *destination) addDestFlags(cmd *cobra.Command, usage string) {
	cmd.Flags().StringVar(&d.to, "to", "", usage)
	cmd.Flags().BoolVar(&d.force, "force", false, "allow DEST to replace the image that is read")
}

// takesIndex reports whether the destination can hold several platforms.
func (d *destination) takesIndex() bool {
	return d.location.Scheme == images.Registry || d.location.Scheme == images.OCIDir || d.location.Scheme == images.OCIArchive
}

// checkDest finds out, before any long work, whether the destination can be written and would replace none of the sources.
func (a *App) checkDest(ctx context.Context, d *destination, sources ...string) (err error) {
	if d.to == "" {
		return nil
	}
	if d.location, err = images.ParseDest(d.to); err != nil {
		return err
	}
	for _, text := range sources {
		if source, err := images.ParseSource(text); err == nil && !d.force && images.Overwrites(source, d.location) {
			return usagef("%s would replace %s itself; name another, or pass --force", d.location, source)
		}
	}
	return images.CheckDest(ctx, d.location, a.imageOptions())
}

func (a *App) write(ctx context.Context, location images.Location, artifact images.Artifact) error {
	if err := images.Write(ctx, location, artifact, a.imageOptions()); err != nil {
		return err
	}
	digest, err := artifact.Digest()
	a.bars.finish()
	log.G(ctx).Infof("wrote %s (%s)", location, digest)
	return err
}
