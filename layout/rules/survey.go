package rules

import (
	"cmp"
	"slices"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Survey is all that a rule may look at.
type Survey struct {
	view.View

	Inventory toolkit.Inventory
	Settings  consumer.Settings
	Answers   []consumer.Answer
	Targets   map[toolkit.Kind]toolkit.Target
	Sites     map[toolkit.Kind]*repair.Site // where a target would be given its root
	Needed    []toolkit.Kind                // the kinds that the purpose cannot do without
	Driver    version.Version               // NVIDIA's driver on the user's machines, if given
}

// Findings runs every rule.
func (s *Survey) Findings() []*Finding {
	var findings []*Finding
	add := func(rule *Rule, f *Finding) *Finding {
		f.Rule, f.Severity = rule.Name, cmp.Or(f.Severity, rule.Severity)
		if i := slices.IndexFunc(findings, f.Same); i >= 0 {
			return findings[i]
		}
		findings = append(findings, f)
		return f
	}
	for _, answer := range s.Answers {
		for _, fault := range answer.Faults {
			if !consumer.Concerns(answer.Name, s.Inventory) || fault.Kind != "" && !s.has(fault.Kind) {
				continue
			}
			rule, f := s.explain(fault)
			f.Kind = fault.Kind
			f = add(rule, f)
			f.Answers = append(f.Answers, answer.Key())
			if !slices.Contains(f.Consumers, answer.Name) {
				f.Consumers = append(f.Consumers, answer.Name)
			}
		}
	}
	for _, rule := range All {
		if rule.check != nil {
			for _, f := range rule.check(s) {
				add(rule, f)
			}
		}
	}
	return findings
}

func (s *Survey) explain(fault consumer.Fault) (*Rule, *Finding) {
	for _, rule := range All[:len(All)-1] {
		if rule.explain != nil {
			if f := rule.explain(s, fault); f != nil {
				return rule, f
			}
		}
	}
	return consumerFails, consumerFails.explain(s, fault)
}

func (s *Survey) has(kind toolkit.Kind) bool { return len(s.Targets[kind].Rivals) > 0 }

// Owners lists the toolkits of one kind that an answer uses, the one that it is known by first.
func (s *Survey) Owners(answer consumer.Answer, kind toolkit.Kind) []*toolkit.Toolkit {
	var owners []*toolkit.Toolkit
	for _, file := range answer.Uses {
		if t := s.Inventory.Owner(file); t != nil && t.Kind == kind && !slices.Contains(owners, t) {
			owners = append(owners, t)
		}
	}
	return owners
}

// target names the toolkit that ought to be found, or all the rivals.
func (s *Survey) target(kind toolkit.Kind) string {
	if t := s.Targets[kind].Toolkit; t != nil {
		return t.String()
	}
	return toolkit.List(s.Targets[kind].Rivals)
}

// lead gives a finding every measure that may lead the consumers to the target, or says that the user must name one.
func (s *Survey) lead(kind toolkit.Kind, f *Finding) *Finding {
	if site := s.Sites[kind]; site != nil {
		return f.at(site.Toolkit.Root).try(site.Measures()...)
	}
	for _, t := range s.Targets[kind].Rivals {
		f.at(t.Root)
	}
	return f.advise("the image prefers none of them; choose one with %s", kind.Flag())
}

// each runs a check on every toolkit of a kind.
func (s *Survey) each(kind toolkit.Kind, check func(*toolkit.Toolkit) *Finding) []*Finding {
	var findings []*Finding
	for _, t := range s.Inventory.Of(kind) {
		if f := check(t); f != nil {
			f.Kind = cmp.Or(f.Kind, kind)
			findings = append(findings, f)
		}
	}
	return findings
}

// eachClangWithCUDA runs a check on every clang of the image that finds a CUDA installation.
func (s *Survey) eachClangWithCUDA(check func(consumer.Answer) *Finding) []*Finding {
	var findings []*Finding
	for _, answer := range s.Answers {
		if answer.Name == consumer.ClangCUDA && answer.Verdict == consumer.OK && (!answer.Assumed || s.Settings.Clang != nil) {
			if f := check(answer); f != nil {
				findings = append(findings, f.of(toolkit.CUDA, consumer.ClangCUDA))
			}
		}
	}
	return findings
}
