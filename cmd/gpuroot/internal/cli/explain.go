package cli

import (
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/config"
	"github.com/gpuroot/gpuroot/cmd/gpuroot/internal/render"
	"github.com/gpuroot/gpuroot/images"
	"github.com/gpuroot/gpuroot/layout/rules"
)

// maxLog is the largest log that explain reads.
const maxLog = 128 << 20

// explanation is the rules that were asked about, and with --on the image's findings of them.
type explanation struct {
	Schema   int              `json:"schema"`
	Matches  []rules.Match    `json:"matches"`
	Findings []*rules.Finding `json:"findings,omitempty"`
}

func (a *App) explainCommand() *cobra.Command {
	var q question
	var on string
	cmd := &cobra.Command{
		Use:   "explain [RULE|-]",
		Short: "Explain a rule, or name the rules behind the errors in a build log",
		Long:  "With -, explain reads a CMake, clang or linker log from standard input. With no argument it lists the rules.",
		Example: `  gpuroot explain cuda-not-discoverable
  cmake -B build 2>&1 | gpuroot explain - --on host:`,
		Args: cobra.MaximumNArgs(1), ValidArgsFunction: cobra.FixedCompletions(rules.Names(), cobra.ShellCompDirectiveNoFileComp),
	}
	q.addFlags(cmd)
	cmd.Flags().StringVar(&on, "on", "", "keep only the rules that this `image` has findings of")
	output := outputFlag(cmd, asText, asJSON)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return a.page((*render.Text).Rules)
		}
		matches, err := a.rulesFor(args[0])
		result := explanation{Schema: render.Schema, Matches: matches}
		if err == nil && on != "" {
			err = a.narrow(cmd.Context(), &result, on, &q)
		}
		if err != nil {
			return err
		}
		if *output == asJSON {
			return printJSON(a, result)
		}
		return a.page(func(t *render.Text) { result.render(t, len(matches)) })
	}
	return cmd
}

func (a *App) rulesFor(argument string) ([]rules.Match, error) {
	if argument != images.Stdin {
		name, err := config.OneOf("a rule", rules.Names()...)(argument)
		if err != nil {
			return nil, usageError(err.Error())
		}
		return []rules.Match{{Rule: rules.Named(name)}}, nil
	}
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(a.Stdin, unicode.BOMOverride(unicode.UTF8.NewDecoder())), maxLog+1))
	if err == nil && len(text) > maxLog {
		err = usagef("the log is larger than %d MiB; pass its end, as with tail", maxLog>>20)
	}
	return rules.InLog(string(text)), err
}

func (a *App) narrow(ctx context.Context, e *explanation, source string, q *question) error {
	inspection, err := a.inspect(ctx, source, q)
	if err != nil {
		return err
	}
	e.Matches = slices.DeleteFunc(slices.Clone(e.Matches), func(m rules.Match) bool {
		before := len(e.Findings)
		for _, f := range inspection.Findings {
			if f.Rule == m.Rule.Name {
				e.Findings = append(e.Findings, f)
			}
		}
		return len(e.Findings) == before
	})
	return nil
}

func (e explanation) render(t *render.Text, candidates int) {
	switch {
	case candidates == 0:
		t.Printf("No rule is known to produce the errors in this log. Try gpuroot inspect.")
	case len(e.Matches) == 0:
		t.Printf("The image has no finding of the rules in question. Try gpuroot verify.")
	}
	for _, match := range e.Matches {
		symptoms := match.Rule.Symptoms
		if match.Symptom != "" {
			symptoms = []string{match.Symptom}
		}
		t.Rule(match.Rule, symptoms...)
		verbose := t.Verbose
		t.Verbose = true // a note is the answer here, and is shown in full
		t.Findings(slices.DeleteFunc(slices.Clone(e.Findings), func(f *rules.Finding) bool { return f.Rule != match.Rule.Name }))
		t.Verbose = verbose
	}
}
