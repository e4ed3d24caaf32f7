package layout

import (
	"fmt"
	"slices"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Repair is one measure of a plan.
type Repair struct {
	Title string        `json:"title"`
	Cures []string      `json:"cures"` // the rules whose findings it answers
	Steps []repair.Step `json:"steps"`
}

// Plan is the smallest set of repairs that was found to make the most consumers work.
type Plan struct {
	Repairs   []Repair          `json:"repairs"`
	Before    []consumer.Answer `json:"before"`
	After     []consumer.Answer `json:"after"`
	Remaining []*rules.Finding  `json:"remaining"` // what the plan leaves

	Base      view.System                       `json:"-"`
	Repaired  view.System                       `json:"-"`
	Inventory toolkit.Inventory                 `json:"-"`
	Targets   map[toolkit.Kind]*toolkit.Toolkit `json:"-"`
}

// Normalize plans the repair of a system, for every consumer or for those of the options' purposes.
// It returns a [ChoiceError] where something fails and the image prefers none of several toolkits.
func Normalize(system view.System, options Options) (*Plan, error) {
	s, err := newStudy(system, options)
	if err != nil {
		return nil, err
	}
	p := newPlanner(s)
	best := p.plan()
	plan := &Plan{
		Repairs: []Repair{}, Before: p.before.Answers, After: best.Answers,
		Base: system, Repaired: best.System, Inventory: s.inventory, Targets: map[toolkit.Kind]*toolkit.Toolkit{},
	}
	for kind, target := range s.targets {
		plan.Targets[kind] = target.Toolkit
	}
	for _, kind := range gpuKinds {
		if target := s.targets[kind]; target.Toolkit == nil && len(target.Rivals) > 0 && target.Rivals[0].Compiles() && p.failing(best, kind) > 0 {
			return nil, ChoiceError(fmt.Sprintf("the image prefers none of %s; choose one with %s", toolkit.List(target.Rivals), kind.Flag()))
		}
	}
	for i, measure := range best.measures {
		plan.Repairs = append(plan.Repairs, Repair{Title: measure.Title, Cures: append([]string{}, p.cures[measure.Title]...), Steps: best.steps[i]})
	}
	left := slices.Clone(best.findings)
	for _, f := range p.uncovered { // what blocks a repair that was therefore left out
		if len(f.Measures) == 0 && !slices.ContainsFunc(left, f.Same) && slices.ContainsFunc(best.Answers, func(a consumer.Answer) bool {
			return !a.Works() && slices.Contains(f.Answers, a.Key())
		}) {
			left = append(left, f)
		}
	}
	plan.Remaining = p.weighed(left, best, best)
	return plan, nil
}

// Steps lists the plan's steps in order.
func (p *Plan) Steps() []repair.Step {
	var steps []repair.Step
	for _, r := range p.Repairs {
		steps = append(steps, r.Steps...)
	}
	return steps
}

// Files lists the links and files that the plan adds, each once, as they are in the end.
func (p *Plan) Files() []repair.Step {
	var files []repair.Step
	for _, step := range p.Steps() {
		if !step.IsVariable() {
			files = append(slices.DeleteFunc(files, func(earlier repair.Step) bool { return earlier.Name == step.Name }), step)
		}
	}
	return files
}

// Env lists the variables that the plan changes, as NAME=VALUE with their final values.
func (p *Plan) Env() []string {
	changed := view.Env{}
	for _, step := range p.Steps() {
		if step.IsVariable() {
			changed[step.Name] = step.Result
		}
	}
	return changed.Settings()
}

// Answer returns a consumer's first answer after the repair.
func (p *Plan) Answer(name consumer.Name) consumer.Answer {
	if i := slices.IndexFunc(p.After, func(a consumer.Answer) bool { return a.Name == name }); i >= 0 {
		return p.After[i]
	}
	return consumer.Answer{Name: name, Verdict: consumer.Unknown}
}
