package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var (
	verdictColors  = map[consumer.Verdict]Color{consumer.OK: Green, consumer.Fails: Red, consumer.Unknown: Yellow}
	severityColors = map[rules.Severity]Color{rules.Error: Red, rules.Warning: Yellow, rules.Note: Faint}
)

// Report writes an inspection, verdict first. It is meant to fit one screen; a verbose page holds everything.
func (t *Text) Report(in Inspection) {
	t.Verdict(in)
	t.toolkits(in.Toolkits)
	t.consumers(in.Report)
	t.findings("Findings", in.Findings)
}

// Verdict writes whether an image passes, and for what.
func (t *Text) Verdict(in Inspection) {
	label := verdictOf(in)
	label.Text += " "
	if in.Error != "" {
		t.wrapped(label, in.Error, Plain)
		return
	}
	claim := ""
	if in.Claimed {
		claim = ", as it claims"
	}
	t.wrapped(label, fmt.Sprintf("%s (%s) for %s%s: %s", in.Image.Source, in.Image.Platform, join(in.Purposes, " and "), claim, counts(in.Report)), Plain)
}

func verdictOf(in Inspection) Cell {
	switch {
	case in.Error != "":
		return Cell{"ERROR", Red}
	case in.Passed:
		return Cell{"PASS", Green}
	}
	return Cell{"FAIL", Red}
}

func counts(report *layout.Report) string {
	text := plural(layout.Count(report.Findings, rules.Error), "error") + ", " + plural(layout.Count(report.Findings, rules.Warning), "warning")
	if unknown := len(report.Undecided()); unknown > 0 {
		text += fmt.Sprintf(", %d unknown", unknown)
	}
	return text
}

func (t *Text) toolkits(toolkits []*toolkit.Toolkit) {
	var rows [][]Cell
	for _, kit := range toolkits {
		origin := string(kit.Flavor)
		if kit.Layer > 0 {
			origin += fmt.Sprint(", layer ", kit.Layer)
		}
		rows = append(rows, []Cell{cell(Plain, "%s %s", kit.Kind.Title(), kit.Version), {kit.Root, Bold}, {origin, Faint}})
	}
	t.table(rows, func(row int) {
		if t.Verbose {
			t.wrapped(Cell{Text: "    "}, join(slices.Sorted(maps.Keys(toolkits[row].Parts)), " "), Faint)
		}
	})
}

// labelOf names an answer, with the version for one of several clangs.
func labelOf(answer consumer.Answer) string {
	if answer.Name.RunsInClang() {
		return fmt.Sprintf("%s %d", answer.Name, answer.Version.Major())
	}
	return string(answer.Name)
}

// relevant leaves out the consumers of a kind of toolkit that is not there.
func relevant(answers []consumer.Answer, inventory toolkit.Inventory) []consumer.Answer {
	return slices.DeleteFunc(slices.Clone(answers), func(a consumer.Answer) bool { return !consumer.Concerns(a.Name, inventory) })
}

func (t *Text) consumers(report *layout.Report) {
	answers := report.Consumers
	if !t.Verbose {
		answers = relevant(answers, report.Inventory)
	}
	if len(answers) == 0 {
		return
	}
	t.heading("Who finds what, with " + toolsOf(answers))
	used := 0
	for _, answer := range answers {
		used = max(used, len(labelOf(answer))+len("    unknown  "))
	}
	var rows [][]Cell
	for _, answer := range answers {
		result := Cell{cmp.Or(answer.Root, t.clipped(answer.Error, used)), Plain}
		rows = append(rows, []Cell{{labelOf(answer), Plain}, {string(answer.Verdict), verdictColors[answer.Verdict]}, result})
	}
	t.table(rows, func(row int) { t.trail(answers[row]) })
}

func (t *Text) trail(answer consumer.Answer) {
	if t.Verbose {
		if answer.Tool != "" {
			t.Line(cell(Faint, "    %s %s", answer.Tool, answer.Version))
		}
		for _, line := range answer.Trail {
			t.wrapped(Cell{"    - ", Faint}, line, Faint)
		}
		return
	}
	places := slices.DeleteFunc(slices.Clone(answer.Trail), func(line string) bool { return line == answer.Error && answer.Root == "" })
	if answer.Verdict == consumer.OK { // the end of the trail is what settled it
		places = places[max(0, len(places)-2):]
	}
	if len(places) > 0 && answer.Name != consumer.Loader {
		t.Line(Cell{"    " + t.clipped(strings.Join(places, "; "), 4), Faint})
	}
}

func toolsOf(answers []consumer.Answer) string {
	var tools []string
	for _, answer := range answers {
		name := "CMake "
		if answer.Name.RunsInClang() {
			name = "clang "
		}
		if name += answer.Version.String(); answer.Assumed {
			name += " (assumed)"
		}
		if answer.Name != consumer.Loader && !slices.Contains(tools, name) {
			tools = append(tools, name)
		}
	}
	return strings.Join(tools, ", ")
}

// Findings writes findings with no heading. Notes are only named, unless the page is verbose or they come with a fix to apply.
func (t *Text) Findings(findings []*rules.Finding) {
	var notes []string
	var shown []repair.Step
	for _, f := range findings {
		if f.Severity == rules.Note && !t.Verbose && (len(f.Fix) == 0 || len(f.Answers) == 0) {
			notes = append(notes, f.Rule)
			continue
		}
		message := f.Rule + ": " + f.Message
		if f.Hidden {
			message += " (hidden behind another)"
		}
		if f.Ignored != "" {
			t.wrapped(Cell{"  ignored ", Faint}, f.Rule+": "+f.Ignored, Faint)
			continue
		}
		t.wrapped(cell(severityColors[f.Severity], "  %-8s", f.Severity), message, Plain)
		if fresh := slices.DeleteFunc(slices.Clone(f.Fix), func(step repair.Step) bool { return slices.Contains(shown, step) }); len(fresh) > 0 {
			shown = append(shown, fresh...)
			t.wrapped(Cell{"     fix  ", Green}, t.summary(fresh), Plain)
		} else if len(f.Fix) > 0 {
			t.wrapped(Cell{"     fix  ", Green}, "as above", Plain)
		} else if f.Advice != "" {
			t.wrapped(Cell{"     fix  ", Green}, f.Advice, Plain)
		}
	}
	if len(notes) > 0 {
		t.wrapped(Cell{"  notes   ", Faint}, strings.Join(slices.Compact(notes), ", ")+" (see -v)", Faint)
	}
}

func (t *Text) findings(title string, findings []*rules.Finding) {
	if len(findings) > 0 {
		t.heading(title)
		t.Findings(findings)
	}
}

// summary puts steps in a line, and counts the links of a merged tree where it would list them.
func (t *Text) summary(steps []repair.Step) string {
	const fewFiles = 3
	files := slices.DeleteFunc(slices.Clone(steps), repair.Step.IsVariable)
	var parts []string
	if len(files) > fewFiles && !t.Verbose {
		parts = append(parts, fmt.Sprintf("%d links and files (see gpuroot normalize)", len(files)))
	}
	for _, step := range steps {
		if step.IsVariable() || len(files) <= fewFiles || t.Verbose {
			parts = append(parts, describe(step))
		}
	}
	return strings.Join(parts, "; ")
}

func describe(step repair.Step) string {
	switch step.Action {
	case repair.MakeLink:
		return fmt.Sprintf("link %s -> %s", step.Name, step.Value)
	case repair.AddFile:
		return "file " + step.Name
	case repair.PrependToVariable:
		if step.Result != step.Value {
			return fmt.Sprintf("%s=%s:$%[1]s", step.Name, step.Value)
		}
	default:
	}
	return step.Name + "=" + step.Result
}
