package layout

import (
	"cmp"
	"path"
	"slices"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Report is what a system holds, what each tool will find there, and what is wrong.
type Report struct {
	Purposes  []Purpose          `json:"purposes"`
	Claimed   bool               `json:"purposesClaimed"` // the purposes are the image's claim, not the user's
	Required  []consumer.Name    `json:"required"`
	Toolkits  []*toolkit.Toolkit `json:"toolkits"`
	Consumers []consumer.Answer  `json:"consumers"`
	Findings  []*rules.Finding   `json:"findings"` // the worst first

	Inventory toolkit.Inventory               `json:"-"`
	Settings  consumer.Settings               `json:"-"`
	Targets   map[toolkit.Kind]toolkit.Target `json:"-"`
}

// Inspect reports on a system. Faults that hide behind others are reported too. The only error is a [ChoiceError].
func Inspect(system view.System, options Options) (*Report, error) {
	s, err := newStudy(system, options)
	if err != nil {
		return nil, err
	}
	p := newPlanner(s)
	return p.report(p.plan()), nil
}

func (p *planner) report(best outcome) *Report {
	everything := p.settings
	everything.Kinds = nil
	answers := p.before.Answers
	if len(p.settings.Kinds) < len(gpuKinds) {
		answers = consumer.Run(p.base, p.inventory, everything)
	}
	return &Report{
		Purposes: p.purposes, Claimed: len(p.options.Purposes) == 0, Required: p.required,
		Toolkits: append([]*toolkit.Toolkit{}, p.inventory.Toolkits...), Inventory: p.inventory, Settings: p.settings, Targets: p.targets, Consumers: answers,
		Findings: p.weighed(slices.Concat(p.before.findings, p.uncovered), p.before, best),
	}
}

// weighed gives findings their fixes, and the severity that they have for the purpose.
func (p *planner) weighed(findings []*rules.Finding, now, best outcome) []*rules.Finding {
	result := []*rules.Finding{}
	for _, original := range findings {
		f := *original
		if f.Fix = p.fixFor(&f, best); len(f.Fix) > 0 {
			f.Advice = ""
		}
		seenIn := now
		if f.Hidden && slices.ContainsFunc(best.findings, f.Same) {
			seenIn = best
		}
		if severity := p.severityOf(&f, seenIn); severity.Weight() < f.Severity.Weight() {
			f.Severity = severity
		}
		result = append(result, &f)
	}
	slices.SortStableFunc(result, func(a, b *rules.Finding) int { return cmp.Compare(b.Severity.Weight(), a.Severity.Weight()) })
	return result
}

// fixFor lists the plan's steps that answer a finding. One that needs no plan gets what its rule suggests.
func (p *planner) fixFor(f *rules.Finding, best outcome) []repair.Step {
	steps := []repair.Step{}
	remains := slices.ContainsFunc(best.findings, f.Same)
	for i, measure := range slices.Backward(best.measures) {
		site := p.sites[measure.Serves]
		namedLater := measure.Rank == repair.RootLink && site != nil && slices.ContainsFunc(steps, func(s repair.Step) bool { return view.Under(s.Value, site.Root) })
		if !remains && slices.ContainsFunc(f.Measures, measure.Like) || namedLater {
			steps = slices.Concat(best.steps[i], steps)
		}
	}
	if len(steps) > 0 || len(f.Answers) > 0 || f.Severity == rules.Error {
		return steps
	}
	_, suggested, _ := repair.Take(p.base, f.Measures, p.options.Within) // none where they may not be taken
	return append(steps, slices.Concat(suggested...)...)
}

func (p *planner) severityOf(f *rules.Finding, now outcome) rules.Severity {
	required := slices.DeleteFunc(slices.Clone(f.Consumers), func(name consumer.Name) bool { return !slices.Contains(p.required, name) })
	switch {
	case len(f.Consumers) > 0 && len(required) == 0 && len(f.Answers) == 0 && f.Severity == rules.Error:
		return rules.Warning
	case len(f.Consumers) > 0 && len(required) == 0:
		return rules.Note
	case len(p.options.Purposes)+len(p.options.Require) == 0 && p.onlyNeedsSetup(f):
		return rules.Note
	case len(f.Answers) > 0 && !slices.ContainsFunc(now.Answers, func(a consumer.Answer) bool {
		return slices.Contains(required, a.Name) && slices.Contains(f.Answers, a.Key()) && !isSpareClang(a, now.Answers)
	}):
		return rules.Warning
	}
	return f.Severity
}

// onlyNeedsSetup reports whether the toolkit is at its usual root and variables alone cure the finding.
func (p *planner) onlyNeedsSetup(f *rules.Finding) bool {
	t := p.targets[f.Kind].Toolkit
	return rules.Named(f.Rule).Setup && t != nil && p.inventory.At(view.New(p.base), f.Kind, f.Kind.ConventionalRoot()) == t &&
		len(f.Fix) > 0 && !slices.ContainsFunc(f.Fix, func(step repair.Step) bool { return !step.IsVariable() })
}

// isSpareClang reports whether an answer is for a clang that is not the default one, while another clang works.
func isSpareClang(answer consumer.Answer, all []consumer.Answer) bool {
	isDefault := path.Dir(answer.Tool) != path.Dir(answer.Clang) && slices.Contains([]string{"clang", "clang++"}, path.Base(answer.Tool))
	return !isDefault && slices.ContainsFunc(all, func(other consumer.Answer) bool {
		return other.Name == answer.Name && other.Key() != answer.Key() && other.Works()
	})
}

// Undecided lists the required consumers whose verdict is unknown.
func (r *Report) Undecided() []consumer.Answer {
	return slices.DeleteFunc(slices.Clone(r.Consumers), func(a consumer.Answer) bool {
		return a.Verdict != consumer.Unknown || !slices.Contains(r.Required, a.Name)
	})
}

// Count is the number of findings of one severity.
func Count(findings []*rules.Finding, severity rules.Severity) int {
	count := 0
	for _, f := range findings {
		if f.Severity == severity && f.Ignored == "" {
			count++
		}
	}
	return count
}
