package cli

import (
	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/layout"
)

func (a *App) diffCommand() *cobra.Command {
	var q question
	cmd := &cobra.Command{
		Use:   "diff SRC SRC",
		Short: "Show what changed for the consumers between two images or snapshots",
		Example: `  gpuroot diff registry.example.org/base:1 registry.example.org/base:2
  gpuroot diff testdata/layouts/cuda-usual-on-path.snapshot testdata/layouts/cuda-dangling-link.snapshot`,
		Args: cobra.ExactArgs(2),
	}
	q.addFlags(cmd)
	output := outputFlag(cmd, asText, asJSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var sides [2]*subject
		for i, source := range args {
			s, err := a.open(cmd.Context(), source, &q)
			if err != nil {
				return err
			}
			defer s.Close()
			if _, err := s.inspect(cmd.Context(), q.Options); err != nil { // which fetches whatever the index lacks
				return err
			}
			sides[i] = s
		}
		changes, err := layout.Diff(sides[0].system, sides[1].system, q.Options)
		if err != nil {
			return err
		}
		if sides[1].image != nil {
			blameLayers(changes, sides[1].image)
		}
		difference := render.Difference{Schema: render.Schema, Before: sides[0].info(), After: sides[1].info(), Changes: changes}
		if *output == asJSON {
			return printJSON(a, difference)
		}
		return a.page(func(t *render.Text) { t.Difference(difference) })
	}
	return cmd
}

// blameLayers adds what only the image knows: which layer removed a thing, and where a variable was set.
func blameLayers(changes []layout.Change, after *images.Image) {
	for i, change := range changes {
		if change.Aspect == layout.OfVariable {
			changes[i].Layer, _ = after.SetAfter(change.Name)
		} else if change.After == "" && change.File != "" {
			changes[i].Layer = after.RemovedBy(change.File)
		}
	}
}
