package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/layout"
)

func (a *App) inspectCommand() *cobra.Command {
	var q question
	cmd := &cobra.Command{
		Use:   "inspect SRC",
		Short: "Show an image's toolkits, what each tool finds, and what is wrong",
		Example: `  gpuroot inspect nvidia/cuda:12.9.1-devel-ubuntu24.04
  gpuroot inspect host: -v
  gpuroot inspect testdata/layouts/cuda-opt.snapshot --cmake 4.2 -o json`,
		Args: cobra.ExactArgs(1),
	}
	q.addFlags(cmd)
	output := outputFlag(cmd, asText, asJSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inspection, err := a.inspect(cmd.Context(), args[0], &q)
		if err != nil {
			return err
		}
		inspection.Judge(layout.Gate{}.Judge(inspection.Report))
		if *output == asJSON {
			return printJSON(a, inspection)
		}
		return a.page(func(t *render.Text) { t.Report(inspection) })
	}
	return cmd
}

func (a *App) inspect(ctx context.Context, source string, q *question) (render.Inspection, error) {
	inspection := render.Inspection{Schema: render.Schema, Image: render.ImageInfo{Source: source}, Failures: []string{}}
	s, err := a.open(ctx, source, q)
	if err != nil {
		return inspection, err
	}
	defer s.Close()
	inspection.Image = s.info()
	inspection.Report, err = s.inspect(ctx, q.Options)
	return inspection, err
}

func printJSON[T any](a *App, document T) error {
	a.bars.finish()
	return render.JSON(a.Stdout, document)
}
