package layout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// The planner tries measures on an overlay and asks the consumers again. For each shape of root it takes every measure
// that the findings offer, until none is new, and then drops, least wanted first, each that the result can do without.

// maxRounds bounds how deep faults may hide behind each other.
const maxRounds = 8

// planner plans for one study.
type planner struct {
	*study

	scope  []consumer.Name // the consumers to repair for
	sites  map[toolkit.Kind]*repair.Site
	before outcome
	// uncovered are findings that showed only once others were repaired.
	uncovered []*rules.Finding
	// cures are the rules that each kept measure answers, by its title.
	cures map[string][]string
}

// score is how bad an outcome is. Earlier fields weigh more than all later ones.
type score [4]int

const (
	broken   = iota // consumers that worked and no longer do, or that moved to a toolkit that the user did not choose
	failing         // consumers that do not work
	errs            // errors that the files alone show
	warnings        // and such warnings
)

func (a score) compare(b score) int { return slices.Compare(a[:], b[:]) }

func newPlanner(s *study) *planner {
	p := &planner{study: s, scope: consumer.Names(), sites: map[toolkit.Kind]*repair.Site{}, cures: map[string][]string{}}
	if len(s.options.Purposes) > 0 {
		p.scope = s.required
	}
	for _, kind := range gpuKinds {
		if sites := p.sitesFor(kind); len(sites) > 0 {
			p.sites[kind] = sites[0]
		}
	}
	p.before = s.survey(s.base, p.sites)
	return p
}

func (p *planner) sitesFor(kind toolkit.Kind) []*repair.Site {
	var sites []*repair.Site
	for _, shape := range []repair.Shape{repair.AsItIs, repair.Merged, repair.Nested} {
		if t := p.targets[kind].Toolkit; t != nil {
			if site, applies := repair.NewSite(view.New(p.base), p.inventory, t, shape, p.options.Within); applies {
				sites = append(sites, site)
			}
		}
	}
	return sites
}

// plan returns the best outcome that was found. A system in which every consumer works is left alone.
func (p *planner) plan() outcome {
	best := p.before
	for _, kind := range gpuKinds {
		start, winner := best, p.sites[kind]
		sites := p.sitesFor(kind)
		if len(sites) == 0 && len(p.targets[kind].Rivals) > 0 {
			sites = []*repair.Site{nil} // some measures need no root
		}
		for i, site := range sites {
			if p.failing(best, kind) == 0 {
				break
			}
			p.sites = maps.Clone(p.sites)
			p.sites[kind] = site
			grown := p.grow(start.measures, kind)
			if i == 0 {
				p.uncover(grown)
			}
			if pruned := p.prune(grown, len(start.measures)); p.score(pruned).compare(p.score(best)) < 0 {
				best, winner = pruned, site
			}
		}
		p.sites = maps.Clone(p.sites)
		p.sites[kind] = winner
	}
	p.attribute(best)
	return best
}

// try takes measures on the base. It reports false if one of them may not be taken.
func (p *planner) try(measures []repair.Measure) (outcome, bool) {
	system, steps, err := repair.Take(p.base, measures, p.options.Within)
	if err != nil {
		return outcome{}, false
	}
	result := p.survey(system, p.sites)
	result.measures, result.steps = measures, steps
	return result, true
}

func (p *planner) grow(start []repair.Measure, kind toolkit.Kind) outcome {
	current, _ := p.try(start)
	for range maxRounds {
		offered := p.offered(current, kind)
		if len(offered) == 0 {
			break
		}
		if next, ok := p.try(slices.Concat(current.measures, offered)); ok && p.score(next)[broken] == 0 {
			current = next
			continue
		}
		count := len(current.measures)
		for _, measure := range offered {
			if next, ok := p.try(append(slices.Clip(current.measures), measure)); ok && p.score(next)[broken] == 0 {
				current = next
			}
		}
		if len(current.measures) == count {
			break
		}
	}
	return current
}

// offered lists the new measures that an outcome's findings offer, the most wanted first.
func (p *planner) offered(o outcome, kind toolkit.Kind) []repair.Measure {
	var offered []repair.Measure
	for _, f := range o.findings {
		if f.Severity == rules.Note && len(f.Answers) == 0 || f.Kind != kind && f.Kind != "" || !p.inScope(f) {
			continue
		}
		for _, measure := range f.Measures {
			if !slices.ContainsFunc(o.measures, measure.Same) && !slices.ContainsFunc(offered, measure.Same) {
				offered = append(offered, measure)
			}
		}
	}
	slices.SortStableFunc(offered, func(a, b repair.Measure) int { return cmp.Compare(a.Rank, b.Rank) })
	return offered
}

func (p *planner) inScope(f *rules.Finding) bool {
	return len(f.Consumers) == 0 || slices.ContainsFunc(f.Consumers, func(name consumer.Name) bool { return slices.Contains(p.scope, name) })
}

// prune drops the measures after the first fixed that do no good.
func (p *planner) prune(o outcome, fixed int) outcome {
	if p.score(o).compare(p.score(p.before)) == 0 {
		return p.before
	}
	for dropped := true; dropped; {
		dropped = false
		order := slices.Clone(o.measures[fixed:])
		slices.SortStableFunc(order, func(a, b repair.Measure) int { return cmp.Compare(a.Rank, b.Rank) })
		for _, measure := range slices.Backward(order) {
			if next, ok := p.without(o, measure); ok && p.score(next).compare(p.score(o)) <= 0 {
				dropped = dropped || p.score(next) != p.score(o)
				o = next
			}
		}
	}
	return o
}

func (p *planner) without(o outcome, measure repair.Measure) (outcome, bool) {
	return p.try(slices.DeleteFunc(slices.Clone(o.measures), measure.Same))
}

// attribute finds what each measure cures by leaving it out. That also uncovers the faults that others hid.
func (p *planner) attribute(best outcome) {
	for _, measure := range best.measures {
		findings := p.before.findings
		if less, ok := p.without(best, measure); ok && measure.Rank != repair.RootLink {
			findings = less.findings
			p.uncover(less)
		}
		for _, f := range findings {
			cured := !slices.ContainsFunc(best.findings, f.Same) && f.Severity != rules.Note
			if cured && slices.ContainsFunc(f.Measures, measure.Like) && !slices.Contains(p.cures[measure.Title], f.Rule) {
				p.cures[measure.Title] = append(p.cures[measure.Title], f.Rule)
			}
		}
	}
	p.uncover(best)
}

func (p *planner) uncover(o outcome) {
	for _, f := range o.findings {
		known := func(other *rules.Finding) bool {
			return other.Same(f) || other.Rule == f.Rule && len(f.Measures) > 0 && !other.Hidden
		}
		// A repair's own setting may mislead while the repair is half made.
		if len(f.Answers) > 0 && !f.BlamesSettingBeyond(p.base.Env) && !slices.ContainsFunc(p.before.findings, known) && !slices.ContainsFunc(p.uncovered, known) {
			hidden := *f
			hidden.Hidden = true
			p.uncovered = append(p.uncovered, &hidden)
		}
	}
}

func (p *planner) score(o outcome) score {
	result := score{failing: p.failing(o, "")}
	for i, answer := range o.Answers {
		if p.breaks(p.before.Answers[i], answer) {
			result[broken]++
		}
	}
	for _, f := range o.findings {
		if len(f.Answers) == 0 && f.Severity == rules.Error {
			result[errs]++
		} else if len(f.Answers) == 0 && f.Severity == rules.Warning && (len(f.Measures) > 0 || len(f.Consumers) == 0) {
			result[warnings]++
		}
	}
	return result
}

// failing weighs the consumers in scope that do not work, or that do not keep to the toolkit that the user chose.
func (p *planner) failing(o outcome, kind toolkit.Kind) int {
	weight := 0
	for _, answer := range o.Answers {
		if other := answer.Name.Kind(); !slices.Contains(p.scope, answer.Name) || !consumer.Concerns(answer.Name, p.inventory) || kind != "" && other != "" && other != kind {
			continue
		}
		if answer.Verdict != consumer.OK {
			weight += 2
		} else if !answer.Works() || slices.ContainsFunc(gpuKinds, func(k toolkit.Kind) bool { return p.targets[k].Chosen && o.Strays(answer, k) }) {
			weight++
		}
	}
	return weight
}

func (p *planner) breaks(was, now consumer.Answer) bool {
	if was.Verdict != consumer.OK {
		return false
	}
	if now.Verdict != consumer.OK || was.Works() && !now.Works() {
		return true
	}
	for _, kind := range gpuKinds {
		had, has, target := p.before.Owners(was, kind), p.before.Owners(now, kind), p.targets[kind]
		if len(had) > 0 && len(has) > 0 && had[0] != has[0] && was.Works() && (!target.Chosen || has[0] != target.Toolkit || rules.IsOwnClang(was, had[0])) {
			return true
		}
	}
	return false
}
