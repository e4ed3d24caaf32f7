package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/rules"
)

// Plan writes a plan like a diff: its steps with what they cure, each consumer before and after, and what is left.
func (t *Text) Plan(n Normalization) {
	title := fmt.Sprintf("Plan for %s (%s): %s", n.Image.Source, n.Image.Platform, plural(len(n.Repairs), "repair"))
	if len(n.Repairs) == 0 {
		title = fmt.Sprintf("Nothing to add to %s (%s)", n.Image.Source, n.Image.Platform)
	}
	t.heading(title)
	for _, r := range n.Repairs {
		if len(r.Cures) > 0 {
			r.Title += ", to cure " + strings.Join(r.Cures, ", ")
		}
		t.wrapped(Cell{"  # ", Faint}, r.Title, Faint)
		for _, step := range r.Steps {
			t.step(step)
		}
	}
	var rows [][]Cell
	after := relevant(n.After, n.Inventory)
	for i, was := range relevant(n.Before, n.Inventory) {
		row := []Cell{{labelOf(was), Plain}, resultOf(was)}
		if now := resultOf(after[i]); now != row[1] {
			row = append(row, Cell{"->", Faint}, now)
		}
		rows = append(rows, row)
	}
	if len(rows) > 0 {
		t.heading("Who finds what, before and after")
		t.table(rows, nil)
	}
	t.findings("Left as it is", slices.DeleteFunc(slices.Clone(n.Remaining), func(f *rules.Finding) bool {
		return f.Severity == rules.Note && len(f.Answers) == 0 && !t.Verbose
	}))
}

func (t *Text) step(step repair.Step) {
	if step.IsVariable() {
		t.Line(Cell{"  + env " + describe(step), Green})
		return
	}
	t.Line(Cell{"  + " + describe(step), Green})
	if step.Action == repair.AddFile {
		for line := range strings.Lines(step.Value) {
			t.Line(Cell{"  +   " + strings.TrimSuffix(line, "\n"), Faint})
		}
	}
}

func resultOf(answer consumer.Answer) Cell {
	if answer.Verdict == consumer.OK && !answer.Works() {
		return Cell{cmp.Or(answer.Root, "ok") + " (fails later)", Yellow}
	}
	return Cell{cmp.Or(answer.Root, string(answer.Verdict)), verdictColors[answer.Verdict]}
}
