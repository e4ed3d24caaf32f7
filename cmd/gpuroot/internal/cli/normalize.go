package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/containerd/log"
	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/view"
	"github.com/gpuroot/gpuroot/recipes"
)

// planAnnotation is the OCI annotation that holds a repaired image's plan, as JSON.
const planAnnotation = "io.github.gpuroot.plan"

type normalizeFlags struct {
	question
	destination

	links  string
	output *format
}

func (a *App) normalizeCommand() *cobra.Command {
	var f normalizeFlags
	cmd := &cobra.Command{
		Use:   "normalize SRC",
		Short: "Plan the smallest repair, and write it as an image, a Dockerfile or a script",
		Example: `  gpuroot normalize testdata/layouts/cuda-opt.snapshot
  gpuroot normalize registry.example.org/base:1 --to registry.example.org/base:1-fixed
  gpuroot normalize host: -o script > gpu-env.sh`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.normalize(cmd.Context(), args[0], &f) },
	}
	f.addFlags(cmd)
	f.addDestFlags(cmd, "write the repaired image to `DEST`")
	cmd.Flags().StringVar(&f.links, "links", "", "for host:, the `folder` to make links in (default ~/.local/share/gpuroot)")
	f.output = outputFlag(cmd, asText, asJSON, asDockerfile, asScript)
	return cmd
}

func (a *App) normalize(ctx context.Context, source string, f *normalizeFlags) error {
	if err := a.checkDest(ctx, &f.destination, source); err != nil {
		return err
	}
	s, err := a.open(ctx, source, &f.question)
	if err != nil {
		return err
	}
	defer s.Close()
	if err := f.fitTo(s); err != nil {
		return err
	}
	subjects, err := f.everyPlatform(ctx, s)
	if err != nil {
		return err
	}
	status := statusOK
	repaired := map[*images.Image]images.Artifact{}
	for _, s := range subjects {
		plan, err := ask(ctx, s, func(system view.System) (*layout.Plan, error) { return layout.Normalize(system, f.Options) })
		if err == nil {
			err = cmp.Or(s.checkReadWhole(ctx, plan.Inventory), a.printPlan(s, plan, *f.output))
		}
		if err == nil && f.to != "" {
			repaired[s.image], err = s.image.Apply(ctx, changeOf(plan))
		}
		if err != nil {
			return err
		}
		if f.to != "" && layout.Count(plan.Remaining, rules.Error) > 0 {
			status = statusFails
		}
	}
	if f.to == "" {
		return nil
	}
	artifact := repaired[s.image]
	if f.takesIndex() {
		if artifact, err = s.image.Source.With(repaired); err != nil {
			return err
		}
	}
	if err := a.write(ctx, f.location, artifact); err != nil || status == statusOK {
		return err
	}
	log.G(ctx).Error("the image was written, but errors are left that no layer can repair")
	return status
}

// fitTo checks that the output suits the source, and keeps a live machine's repairs inside the user's own folder.
func (f *normalizeFlags) fitTo(s *subject) (err error) {
	isHost := s.location.Scheme == images.Host
	switch {
	case f.to != "" && (isHost || s.image == nil):
		return usagef("%s is not an image; use -o script for a machine, or gpuroot repro for a snapshot", s.location)
	case *f.output == asDockerfile && isHost:
		return usagef("a live machine is no base for a Dockerfile; pass -o script")
	case *f.output == asScript && !isHost && f.links == "":
		return usagef("-o script is for host:, or for a snapshot of one with --links FOLDER")
	case f.links != "":
		f.Within, err = filepath.Abs(f.links)
	default:
		f.Within = s.within()
	}
	return err
}

// everyPlatform reads the other platforms of an index too, where all of it is to be written.
func (f *normalizeFlags) everyPlatform(ctx context.Context, first *subject) ([]*subject, error) {
	subjects := []*subject{first}
	if f.to == "" || f.platform != "" || !f.takesIndex() || first.image.Digest == "" {
		return subjects, nil
	}
	platforms, err := first.image.Source.Platforms()
	if err != nil {
		return nil, err
	}
	for _, platform := range platforms {
		if len(platforms) > 1 && platform != first.image.Platform && strings.HasPrefix(platform, "linux/") {
			s, err := readPlatform(ctx, first.image.Source, platform, &f.question)
			if err != nil {
				return nil, err
			}
			subjects = append(subjects, s)
		}
	}
	return subjects, nil
}

func (a *App) printPlan(s *subject, plan *layout.Plan, output format) error {
	document := render.Normalization{Schema: render.Schema, Image: s.info(), Plan: plan}
	switch output {
	case asJSON:
		return printJSON(a, document)
	case asDockerfile:
		return a.print(recipes.RepairDockerfile(s.base(), plan))
	case asScript:
		return a.print(recipes.RepairScript(plan))
	default:
		return a.page(func(t *render.Text) { t.Plan(document) })
	}
}

func changeOf(plan *layout.Plan) images.Change {
	recorded, _ := json.Marshal(plan.Repairs) //nolint:errchkjson // steps always encode
	change := images.Change{Env: plan.Env(), Comment: "gpuroot normalize", Annotations: map[string]string{planAnnotation: string(recorded)}}
	for _, step := range plan.Files() {
		change.Additions = append(change.Additions, images.Addition{Meta: step.Meta(), Path: step.Name, Body: []byte(step.Result)})
	}
	return change
}
