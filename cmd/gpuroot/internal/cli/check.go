package cli

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/config"
	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/rules"
)

// imagesAtOnce is how many images a check reads side by side.
const imagesAtOnce = 3

// checkOutput is one -o of check.
type checkOutput struct {
	format format
	file   string // "" is standard output
}

type checkFlags struct {
	question

	gate    layout.Gate
	policy  string
	outputs []checkOutput
}

func (a *App) checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check SRC...",
		Short: "Pass or fail images, for CI",
		Example: `  gpuroot check nvidia/cuda:12.9.1-devel-ubuntu24.04 --for cuda --arch sm_90 --driver 575.57
  gpuroot check testdata/layouts/cuda-vendor-devel.snapshot -o text -o junit=report.xml`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.check(cmd.Context(), args, &f) },
	}
	f.addFlags(cmd)
	cmd.Flags().StringVar(&f.policy, "policy", "", "a YAML `file` of what images must meet")
	cmd.Flags().BoolVar(&f.gate.AllowUnknown, "allow-unknown", false, "pass where a required consumer cannot be predicted")
	choiceFlag(cmd, &f.gate.FailOn, "fail-on", "", "the least severity that fails (default error)", rules.Error, rules.Warning, rules.Note)
	formats := []format{asText, asJSON, asJUnit, asMarkdown}
	cmd.Flags().VarP(&parsed{kind: "FORMAT[=FILE]", set: func(text string) error {
		name, file, _ := strings.Cut(text, "=")
		chosen, err := oneOf(name, formats)
		if err == nil && slices.ContainsFunc(f.outputs, func(o checkOutput) bool { return o.file == file }) {
			err = usagef("two formats would go to one place; write FORMAT=FILE")
		}
		f.outputs = append(f.outputs, checkOutput{chosen, file})
		return err
	}}, "output", "o", "text, json, junit or markdown; may be repeated (default text)")
	complete(cmd, "output", words(formats))
	return cmd
}

// applyPolicy adds a policy to the flags. Where both give one value, the flag wins.
func (f *checkFlags) applyPolicy() error {
	policy, err := config.LoadPolicy(f.policy)
	if err != nil {
		return err
	}
	policy.Gate.FailOn = cmp.Or(f.gate.FailOn, policy.Gate.FailOn)
	policy.Gate.AllowUnknown = f.gate.AllowUnknown || policy.Gate.AllowUnknown
	f.gate, f.Require = policy.Gate, policy.Options.Require
	f.Purposes, f.Archs = append(f.Purposes, policy.Options.Purposes...), append(f.Archs, policy.Options.Archs...)
	if f.Driver == nil {
		f.Driver = policy.Options.Driver
	}
	return nil
}

func (a *App) check(ctx context.Context, sources []string, f *checkFlags) error {
	if f.policy != "" {
		if err := f.applyPolicy(); err != nil {
			return err
		}
	}
	checks := render.Checks{Schema: render.Schema, Reports: make([]render.Inspection, len(sources))}
	statuses := make([]exitStatus, len(sources))
	var group errgroup.Group
	group.SetLimit(imagesAtOnce)
	for i, source := range sources {
		group.Go(func() error {
			inspection, err := a.inspect(ctx, source, &f.question)
			if err != nil {
				inspection.Report, inspection.Error, statuses[i] = nil, withNextStep(err), statusOf(err)
			} else if inspection.Judge(f.gate.Judge(inspection.Report)); !inspection.Passed {
				statuses[i] = statusFails
			}
			checks.Reports[i] = inspection
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	a.bars.finish()
	if !slices.ContainsFunc(f.outputs, func(o checkOutput) bool { return o.file == "" }) {
		f.outputs = append(f.outputs, checkOutput{format: asText})
	}
	for _, output := range f.outputs {
		if err := a.writeChecks(checks, output); err != nil {
			return err
		}
	}
	return slices.Max(statuses).asError()
}

func (a *App) writeChecks(checks render.Checks, output checkOutput) error {
	write := map[format]func(io.Writer, render.Checks) error{
		asJSON: render.JSON[render.Checks], asJUnit: render.JUnit, asMarkdown: render.Markdown,
		asText: func(w io.Writer, checks render.Checks) error {
			text := render.NewText(w, a.verbose)
			text.Checks(checks)
			_, err := text.WriteTo(w)
			return err
		},
	}[output.format]
	if output.file == "" {
		return write(a.Stdout, checks)
	}
	var document bytes.Buffer
	if err := write(&document, checks); err != nil {
		return err
	}
	return os.WriteFile(output.file, document.Bytes(), 0o644)
}
