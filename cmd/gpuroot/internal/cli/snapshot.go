package cli

import (
	"cmp"
	"strings"

	"github.com/containerd/log"
	"github.com/spf13/cobra"

	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/distill"
	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

func (a *App) snapshotCommand() *cobra.Command {
	var q question
	cmd := &cobra.Command{
		Use:   "snapshot SRC",
		Short: "Print a layout as a small text file for a bug report",
		Example: `  gpuroot snapshot host: --build-dir build -D CMAKE_PREFIX_PATH=/sw/rocm > report.snapshot
  gpuroot snapshot testdata/layouts/demo.snapshot`,
		Args: cobra.ExactArgs(1),
	}
	q.addFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx := cmd.Context()
		s, err := a.open(ctx, args[0], &q)
		if err != nil {
			return err
		}
		defer s.Close()
		if err := s.checkReadWhole(ctx, toolkit.Discover(s.system)); err != nil {
			return err
		}
		from := string(s.location.Scheme) + ":" // a path or a private registry's name is the user's own affair
		if s.location.Scheme != images.Host {
			from += s.info().Digest
		}
		taken, err := ask(ctx, s, func(system view.System) (*snapshot.Snapshot, error) { return layout.Capture(system, q.Options, from) })
		if err != nil {
			return err
		}
		var text strings.Builder
		if err := taken.Write(&text); err != nil {
			return err
		}
		paths, texts := contentsOf(taken)
		log.G(ctx).Infof("included %d paths in %d KB", paths, text.Len()>>10+1)
		log.G(ctx).Infof("included the variables: %s", cmp.Or(strings.Join(taken.Env.Names(), " "), "none"))
		log.G(ctx).Infof("included the text of: %s", cmp.Or(strings.Join(texts, " "), "no file"))
		return a.print(text.String(), nil)
	}
	return cmd
}

func contentsOf(taken *snapshot.Snapshot) (paths int, texts []string) {
	taken.Tree.Walk("/", func(found tree.Found) bool {
		paths++
		content, err := found.Content()
		if _, isBinary := distill.AsBinary(content); err == nil && !isBinary {
			texts = append(texts, found.Path)
		}
		return true
	})
	return paths, texts
}
