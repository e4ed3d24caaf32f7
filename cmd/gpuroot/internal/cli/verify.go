package cli

import (
	"context"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/recipes/buildkit"
	"github.com/gpuroot/gpuroot/recipes/probe"
)

func (a *App) verifyCommand() *cobra.Command {
	var q question
	var reach buildkit.Reach
	cmd := &cobra.Command{
		Use:   "verify SRC",
		Short: "Run an image's real CMake and clang, and set their answers beside the predictions",
		Example: `  gpuroot verify registry.example.org/base:1
  gpuroot verify host:
  gpuroot verify testdata/layouts/demo.snapshot -o script > probes.sh`,
		Args: cobra.ExactArgs(1),
	}
	q.addFlags(cmd)
	addBuilderFlags(cmd, &reach)
	output := outputFlag(cmd, asText, asJSON, asScript)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		s, err := a.open(ctx, args[0], &q)
		if err != nil {
			return err
		}
		defer s.Close()
		report, err := s.inspect(ctx, q.Options)
		if err != nil {
			return err
		}
		suite, notRun := probe.For(report, s.system.Cache.With(s.system.Defines))
		if *output == asScript {
			return a.print(suite.Script())
		}
		printed, err := a.runProbes(ctx, s, suite, &q, reach)
		if err != nil {
			return err
		}
		result := render.Verification{Schema: render.Schema, Image: s.info(), NotRun: notRun}
		if result.Results, err = suite.Parse(printed); err != nil {
			return err
		}
		result.Passed = consumer.Concerns(consumer.Loader, report.Inventory) && !slices.ContainsFunc(result.Results, func(r probe.Result) bool {
			return !r.Agrees() || !r.Works() && slices.Contains(report.Required, r.Predicted.Name)
		})
		if *output == asJSON {
			err = printJSON(a, result)
		} else {
			err = a.page(func(t *render.Text) { t.Verification(result) })
		}
		if err == nil && !result.Passed {
			return statusFails
		}
		return err
	}
	return cmd
}

// runProbes runs an image's tools only inside BuildKit. This machine's own are run as they are.
func (a *App) runProbes(ctx context.Context, s *subject, suite probe.Suite, q *question, reach buildkit.Reach) (string, error) {
	switch s.location.Scheme {
	case images.Snapshot:
		return "", usagef("a snapshot cannot be run; pass -o script and run that where it was taken")
	case images.Host:
		script, err := suite.Script()
		if err != nil {
			return "", err
		}
		shell := exec.CommandContext(ctx, "/bin/sh", "-c", script)
		shell.Env = append(s.system.Env.Settings(), probe.MachineFormat)
		printed, _ := shell.CombinedOutput() // it exits 1 for a failing tool, and Parse notices anything worse
		return string(printed), ctx.Err()
	default:
	}
	builder, err := a.connect(ctx, reach)
	if err != nil {
		return "", err
	}
	defer builder.Close()
	dir, err := os.MkdirTemp("", "gpuroot-probes-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	job := buildkit.Job{Output: buildkit.Output{Files: dir}}
	if job.Dockerfile, err = suite.Dockerfile(s.base(), q.env); err != nil {
		return "", err
	}
	progress := io.Discard
	if a.verbose || render.IsTerminal(a.Stderr) {
		progress = a.Stderr
	}
	if _, err := a.solve(ctx, builder, s, job, progress); err != nil {
		if strings.Contains(err.Error(), "/bin/sh") {
			return "", usagef("%s has no /bin/sh that runs here, so it cannot be probed; use gpuroot check", s.location)
		}
		return "", err
	}
	root, err := os.OpenRoot(dir) // the file comes from the image, and could be a link
	if err != nil {
		return "", err
	}
	defer root.Close()
	printed, err := root.ReadFile(probe.ResultFile)
	return string(printed), err
}
