package buildkit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/docker/cli/cli/config/types"
	"github.com/moby/buildkit/client"
	"github.com/moby/buildkit/cmd/buildctl/build"
	"github.com/moby/buildkit/session"
	"github.com/moby/buildkit/session/auth/authprovider"
	"github.com/moby/buildkit/util/progress/progressui"
	"golang.org/x/sync/errgroup"

	"github.com/gpuroot/gpuroot/recipes"
)

// Job is one Dockerfile to solve with the built-in frontend.
type Job struct {
	// BaseInDocker names a local base in Docker's own store, since its builder reads no OCI folder.
	BaseInDocker string

	Dockerfile string
	Target     string
	Base       recipes.Base
	Context    string // a folder, or ""
	BuildArgs  map[string]string
	Output     Output

	// These are written as for buildctl.
	Secrets, CacheFrom, CacheTo []string

	// Login returns the login for a registry host, or an empty one.
	Login func(host string) (types.AuthConfig, error)
}

// Output is where the result goes. At most one field is set; with none it stays in the builder's cache.
type Output struct {
	Push     string // a registry reference
	Insecure bool   // which may be reached over plain HTTP
	OCIDir   string
	Files    string // a folder for the result's files
	Docker   string // a name in Docker's own store, for Docker's builder
}

// StepFailure is a step of the build that ran and failed, as opposed to a builder that could not do its work.
type StepFailure struct {
	Cause string // the step's own last complaint, if it made one
	Err   error
}

func (f *StepFailure) Error() string {
	return "the build failed: " + cmp.Or(f.Cause, firstLine(f.Err.Error()))
}
func (f *StepFailure) Unwrap() error { return f.Err }

// Solve runs a job, with BuildKit's progress display on progress. Ending the context cancels it.
// It returns the digest of the image, if one was made.
func (b *Builder) Solve(ctx context.Context, job Job, progress io.Writer) (string, error) {
	dir, err := os.MkdirTemp("", "gpuroot-recipe-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	if err := os.WriteFile(filepath.Join(dir, "Dockerfile"), []byte(job.Dockerfile), 0o600); err != nil {
		return "", err
	}
	options, err := job.solveOptions(dir)
	if err != nil {
		return "", err
	}
	display, err := progressui.NewDisplay(progress, progressui.AutoMode)
	if err != nil {
		return "", err
	}
	statuses, shown := make(chan *client.SolveStatus), make(chan *client.SolveStatus)
	var complaints complaints
	var group errgroup.Group
	group.Go(func() error {
		defer close(shown)
		for status := range statuses {
			complaints.read(status)
			shown <- status
		}
		return nil
	})
	group.Go(func() error {
		_, err := display.UpdateFrom(context.WithoutCancel(ctx), shown)
		return err
	})
	response, err := b.client.Solve(ctx, nil, options, statuses)
	err = cmp.Or(ctx.Err(), err, group.Wait())
	if err != nil && ctx.Err() == nil && complaints.stepFailed {
		return "", &StepFailure{Cause: complaints.cause, Err: err}
	} else if err != nil {
		return "", fmt.Errorf("building on %s: %w", b.Address, err)
	}
	return response.ExporterResponse["containerimage.digest"], nil
}

func (j Job) solveOptions(dockerfileDir string) (options client.SolveOpt, err error) {
	attrs := map[string]string{"platform": j.Base.System.Platform, "target": j.Target}
	for name, value := range j.BuildArgs {
		attrs["build-arg:"+name] = value
	}
	locals := []string{"dockerfile=" + dockerfileDir, "context=" + cmp.Or(j.Context, dockerfileDir)}
	var layouts []string
	if j.BaseInDocker != "" {
		attrs["context:"+recipes.LocalBase] = "docker-image://" + j.BaseInDocker
	} else if j.Base.OCIDir != "" {
		layouts = []string{"base=" + j.Base.OCIDir}
		attrs["context:"+recipes.LocalBase] = "oci-layout://base@" + j.Base.Digest
	}
	options = client.SolveOpt{Frontend: "dockerfile.v0", FrontendAttrs: attrs, Exports: j.Output.entries()}
	var errs [5]error
	var secrets session.Attachable
	options.LocalMounts, errs[0] = build.ParseLocal(locals)
	options.OCIStores, errs[1] = build.ParseOCILayout(layouts)
	options.CacheImports, errs[2] = build.ParseImportCache(j.CacheFrom)
	options.CacheExports, errs[3] = build.ParseExportCache(j.CacheTo)
	secrets, errs[4] = build.ParseSecret(j.Secrets)
	options.Session = []session.Attachable{secrets, authprovider.NewDockerAuthProvider(authprovider.DockerAuthProviderConfig{
		AuthConfigProvider: func(_ context.Context, host string, _ []string, _ authprovider.ExpireCachedAuthCheck) (types.AuthConfig, error) {
			if j.Login == nil {
				return types.AuthConfig{}, nil
			}
			return j.Login(host)
		},
	})}
	if err := errors.Join(errs[:]...); err != nil {
		return options, recipes.Refusal(err.Error())
	}
	return options, nil
}

func (o Output) entries() []client.ExportEntry {
	switch {
	case o.Push != "":
		return []client.ExportEntry{{Type: client.ExporterImage, Attrs: map[string]string{"name": o.Push, "push": "true", "registry.insecure": strconv.FormatBool(o.Insecure)}}}
	case o.OCIDir != "":
		return []client.ExportEntry{{Type: client.ExporterOCI, Attrs: map[string]string{"tar": "false"}, OutputDir: o.OCIDir}}
	case o.Files != "":
		return []client.ExportEntry{{Type: client.ExporterLocal, OutputDir: o.Files}}
	case o.Docker != "":
		return []client.ExportEntry{{Type: "moby", Attrs: map[string]string{"name": o.Docker}}}
	}
	return nil
}
