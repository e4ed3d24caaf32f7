package render

import (
	"fmt"
	"strings"

	"github.com/gpuroot/gpuroot/layout/rules"
)

// Rule writes a rule's cause, symptoms and fix.
func (t *Text) Rule(rule *rules.Rule, symptoms ...string) {
	t.heading(fmt.Sprintf("%s (%s)", rule.Name, rule.Severity))
	t.wrapped(Cell{"  cause  ", Faint}, rule.Cause, Plain)
	for _, symptom := range symptoms {
		t.wrapped(Cell{"  shows  ", Faint}, symptom, Plain)
	}
	t.wrapped(Cell{"  fix    ", Faint}, rule.Fix, Plain)
}

// Rules lists every rule in a line each.
func (t *Text) Rules() {
	var rows [][]Cell
	for _, rule := range rules.All {
		rows = append(rows, []Cell{{rule.Name, Plain}, {string(rule.Severity), severityColors[rule.Severity]}})
	}
	t.table(rows, nil)
}

// RulesPage is docs/rules.md.
func RulesPage() string {
	var out strings.Builder
	out.WriteString(`# Rules

Generated from ` + "`layout/rules`" + ` by ` + "`make docs`. `gpuroot explain RULE`" + ` prints the same text.

A rule's severity is its worst. A finding is a note if it affects only consumers that the image's purpose does not need,
and a warning if it affects only a spare clang while another one works.
`)
	for _, rule := range rules.All {
		fmt.Fprintf(&out, "\n## %s\n\n%s. %s\n\n", rule.Name, strings.ToUpper(string(rule.Severity[:1]))+string(rule.Severity[1:]), prose(rule.Cause))
		for _, symptom := range rule.Symptoms {
			fmt.Fprintf(&out, "- `` %s ``\n", symptom)
		}
		if len(rule.Symptoms) > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "Fix: %s\n", prose(rule.Fix))
	}
	return out.String()
}

var prose = strings.NewReplacer("<", `\<`, "*", `\*`, "$", `\$`).Replace
