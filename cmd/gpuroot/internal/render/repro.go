package render

import (
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/repro"
)

// Repro writes which parts of a reproduction are real and which are stand-ins, and the commands that show the failure.
func (t *Text) Repro(plan *repro.Plan, commands []string) {
	var fromDonors, standIns []string
	texts := 0
	for _, part := range plan.Parts {
		switch {
		case part.Kind != tree.File || part.Implied:
		case part.StandIn:
			standIns = append(standIns, part.Path)
		case part.Donor != nil:
			fromDonors = append(fromDonors, part.Path+" from "+part.Donor.Name)
		default:
			texts++
		}
	}
	t.heading("Real parts: " + plural(len(fromDonors), "file") + ", and " + plural(texts, "text") + " of the reporter's")
	t.list(fromDonors)
	t.heading("Stand-ins: " + plural(len(standIns), "file"))
	t.list(standIns)
	if len(plan.Warnings) > 0 {
		t.heading("This may give another result than the reporter had")
	}
	for _, warning := range plan.Warnings {
		t.wrapped(Cell{"  warning ", Yellow}, warning, Plain)
	}
	t.heading("To see the failure")
	for _, command := range commands {
		t.Printf("  %s", strings.TrimSpace(command))
	}
}

func (t *Text) list(items []string) {
	const most = 12
	for i, item := range items {
		if i == most && !t.Verbose {
			t.Line(cell(Faint, "  and %d more (see -v)", len(items)-most))
			return
		}
		t.Printf("  %s", item)
	}
}
