package layout

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

// Gate is what a check holds a report to. The zero Gate fails on errors, and on required consumers that are unknown.
type Gate struct {
	FailOn       rules.Severity
	AllowUnknown bool
	Ignore       map[string]string                    // rule → why
	Versions     map[toolkit.Kind]*semver.Constraints // toolkits that must be there
	MustWork     []consumer.Name                      // whatever is ignored
}

// Judge lists why a report does not pass, or nothing if it does. It marks the findings that it ignores.
func (g Gate) Judge(r *Report) []string {
	var failures []string
	for _, f := range r.Findings {
		if f.Ignored = g.Ignore[f.Rule]; f.Ignored == "" && f.Severity.Weight() >= cmp.Or(g.FailOn, rules.Error).Weight() {
			failures = append(failures, fmt.Sprintf("%s: %s", f.Rule, f.Message))
		}
	}
	for _, answer := range r.Undecided() {
		if !g.AllowUnknown {
			failures = append(failures, fmt.Sprintf("%s is unknown: %s", answer.Name, answer.Error))
		}
	}
	for _, answer := range r.Consumers {
		if slices.Contains(g.MustWork, answer.Name) && answer.Verdict != consumer.Unknown && !answer.Works() {
			failures = append(failures, fmt.Sprintf("%s must work: %s", answer.Name, answer.Error))
		}
	}
	for _, kind := range []toolkit.Kind{toolkit.CUDA, toolkit.ROCm, toolkit.LLVM} {
		if wanted := g.Versions[kind]; wanted != nil && !r.hasVersion(kind, wanted) {
			failures = append(failures, fmt.Sprintf("%s %s is required, and the image has %s", kind.Title(), wanted, cmp.Or(toolkit.List(r.Inventory.Of(kind)), "none")))
		}
	}
	return failures
}

// hasVersion holds the toolkit that the tools are to find to a range. Of several clangs, any one will do.
func (r *Report) hasVersion(kind toolkit.Kind, wanted *semver.Constraints) bool {
	fits := func(t *toolkit.Toolkit) bool {
		have, err := semver.NewVersion(t.Version.Cut(3).String())
		return err == nil && wanted.Check(have)
	}
	switch target := r.Targets[kind]; {
	case kind == toolkit.LLVM:
		return slices.ContainsFunc(r.Inventory.Of(kind), fits)
	case target.Toolkit != nil:
		return fits(target.Toolkit)
	default:
		return len(target.Rivals) > 0 && !slices.ContainsFunc(target.Rivals, func(t *toolkit.Toolkit) bool { return !fits(t) })
	}
}
