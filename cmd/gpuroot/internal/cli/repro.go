package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/containerd/log"
	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/repro"
	"github.com/gpuroot/gpuroot/layout/view"
	"github.com/gpuroot/gpuroot/recipes"
	"github.com/gpuroot/gpuroot/recipes/probe"
)

// reproScript is where a reproduction keeps the probes that show the failure.
const reproScript = "/usr/local/bin/gpuroot-repro"

type reproFlags struct {
	question
	destination

	base, donor string
	output      *format
}

func (a *App) reproCommand() *cobra.Command {
	var f reproFlags
	cmd := &cobra.Command{
		Use:   "repro SNAPSHOT --base SRC",
		Short: "Make an image in which a reported failure happens",
		Example: `  gpuroot repro report.snapshot --base docker:tools --from rocm/dev-ubuntu-24.04 --to docker:bug
  gpuroot repro report.snapshot --base registry.example.org/tools:1 -o dockerfile`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.repro(cmd.Context(), args[0], &f) },
	}
	f.addSystemFlags(cmd)
	f.addDestFlags(cmd, "write the image to `DEST`")
	cmd.Flags().StringVar(&f.base, "base", "", "an `image` with CMake and compilers, and no toolkit")
	cmd.Flags().StringVar(&f.donor, "from", "", "an `image` with a real toolkit, to take programs and libraries from")
	cobra.CheckErr(cmd.MarkFlagRequired("base"))
	f.output = outputFlag(cmd, asText, asDockerfile)
	return cmd
}

func (a *App) repro(ctx context.Context, source string, f *reproFlags) error {
	if err := a.checkDest(ctx, &f.destination, f.base, f.donor); err != nil {
		return err
	}
	reported, err := a.open(ctx, source, &f.question)
	if err != nil {
		return err
	}
	defer reported.Close()
	if reported.snapshot == nil {
		return usagef("%s is not a snapshot; make one with gpuroot snapshot", reported.location)
	}
	var suppliers []*subject // the base, then the donor
	var donors []*repro.Donor
	names := []string{f.base}
	if f.donor != "" {
		names = append(names, f.donor)
	}
	for _, name := range names {
		s, err := a.open(ctx, name, &question{platform: reported.system.Platform})
		if err != nil {
			return err
		}
		defer s.Close()
		if !s.base().IsImage() {
			return usagef("%s is not an image", s.location)
		}
		suppliers, donors = append(suppliers, s), append(donors, repro.NewDonor(s.location.String(), s.system))
	}
	reported.snapshot.System = reported.system
	plan, err := repro.New(reported.snapshot, donors[0], donors[1:]...)
	if err != nil {
		return err
	}
	if err := addProbes(ctx, plan, reported, suppliers[0].system, f); err != nil {
		return err
	}
	if f.to != "" {
		if err := a.writeRepro(ctx, plan, suppliers, donors, f.location); err != nil {
			return err
		}
	}
	if *f.output == asText {
		return a.page(func(t *render.Text) { t.Repro(plan, f.commands()) })
	}
	for _, warning := range plan.Warnings {
		log.G(ctx).Warn(warning)
	}
	var donor *recipes.Base
	if len(suppliers) > 1 {
		donor = new(suppliers[1].base())
	}
	return a.print(recipes.ReproDockerfile(suppliers[0].base(), donor, plan, func(p repro.Part) bool { return p.Donor != nil && p.Donor != donors[0] }))
}

// addProbes adds the script that shows the failure, with the reporter's own -D options.
func addProbes(ctx context.Context, plan *repro.Plan, reported *subject, base view.System, f *reproFlags) error {
	report, err := reported.inspect(ctx, f.Options)
	if err != nil {
		return err
	}
	script, err := probe.ForRepro(report, reported.system, plan.Over(base), plan.LoaderDirs)
	plan.Parts = append(plan.Parts, repro.Part{Meta: tree.Meta{Kind: tree.File, Mode: 0o755}, Path: reproScript, Text: []byte(script), Implied: true})
	return err
}

func (a *App) writeRepro(ctx context.Context, plan *repro.Plan, suppliers []*subject, donors []*repro.Donor, to images.Location) error {
	blobs := map[*repro.Donor]map[string]*images.Blob{}
	for i, donor := range donors {
		var names []string
		for _, part := range plan.Parts {
			if part.Donor == donor {
				names = append(names, part.From)
			}
		}
		var err error
		if blobs[donor], err = suppliers[i].image.Extract(ctx, names); err != nil {
			return err
		}
	}
	change := images.Change{Env: plan.Env.Settings(), Comment: "gpuroot repro"}
	for _, part := range plan.Parts {
		change.Additions = append(change.Additions, images.Addition{Meta: part.Meta, Path: part.Path, Body: part.Text, Rest: blobs[part.Donor][part.From]})
	}
	artifact, err := suppliers[0].image.Apply(ctx, change)
	if err != nil {
		return err
	}
	return a.write(ctx, to, artifact)
}

func (f *reproFlags) commands() []string {
	switch f.location.Scheme {
	case "":
		return []string{"pass --to DEST, and run " + reproScript + " in that image"}
	case images.Registry, images.Docker:
		return []string{fmt.Sprintf("docker run --rm %s %s", f.location.Name, reproScript)}
	default:
		return []string{fmt.Sprintf("podman run --rm %s %s", strings.Replace(strings.TrimPrefix(f.location.String(), "podman:"), "oci-dir:", "oci:", 1), reproScript)}
	}
}
