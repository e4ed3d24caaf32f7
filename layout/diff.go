package layout

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Aspect is the kind of thing that a [Change] is about.
type Aspect string

// The aspects, in the order of a diff.
const (
	OfToolkit  Aspect = "toolkit"
	OfPart     Aspect = "part"
	OfConsumer Aspect = "consumer"
	OfFinding  Aspect = "finding"
	OfLink     Aspect = "link"
	OfVariable Aspect = "variable"
)

// Change is one thing that differs between two systems. Before or After is "" where it is not there.
type Change struct {
	Aspect Aspect `json:"aspect"`
	Name   string `json:"name"`
	Before string `json:"before"`
	After  string `json:"after"`
	Layer  int    `json:"layer,omitempty"` // of the second image, that made the change

	// File is where it was in the first system, so that the layer that removed it can be looked up.
	File string `json:"-"`
}

// state is how one thing is in one system.
type state struct {
	text  string
	layer int
	file  string
}

// linkSpotter notes the paths that the consumers pass through.
type linkSpotter map[string]bool

func (s linkSpotter) LookedUp(name string) { s[name] = true }
func (linkSpotter) Read(string)            {}
func (linkSpotter) Listed(string, string)  {}
func (linkSpotter) Variable(string)        {}

// Diff lists what differs for the consumers between two systems.
func Diff(before, after view.System, options Options) ([]Change, error) {
	paths := linkSpotter{}
	systems := [2]view.System{before, after}
	var states [2]map[Aspect]map[string]state
	var reports [2]*Report
	for i, system := range systems {
		system.Observer = paths
		report, err := Inspect(system, options)
		if err != nil {
			return nil, err
		}
		reports[i], states[i] = report, statesOf(report, system)
	}
	for i, report := range reports {
		for _, t := range report.Toolkits {
			// The parts of a toolkit that came or went as a whole are not listed one by one.
			if _, both := states[1-i][OfToolkit][t.Root]; both {
				for part, file := range t.Parts {
					if found, err := systems[i].Tree.Lookup(file); err == nil {
						states[i][OfPart][t.Root+" "+string(part)] = state{"present", found.Layer, file}
					}
				}
			}
		}
	}
	for name := range paths {
		was, wasKnown := linkState(before, name)
		is, isKnown := linkState(after, name)
		if wasKnown && isKnown && (strings.HasPrefix(was.text, "-> ") || strings.HasPrefix(is.text, "-> ")) {
			states[0][OfLink][name], states[1][OfLink][name] = was, is
		}
	}
	changes := []Change{}
	for _, aspect := range []Aspect{OfToolkit, OfPart, OfConsumer, OfFinding, OfLink, OfVariable} {
		was, is := states[0][aspect], states[1][aspect]
		names := slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(is))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if was[name].text != is[name].text {
				changes = append(changes, Change{Aspect: aspect, Name: name, Before: was[name].text, After: is[name].text, Layer: is[name].layer, File: was[name].file})
			}
		}
	}
	return changes, nil
}

func statesOf(report *Report, system view.System) map[Aspect]map[string]state {
	states := map[Aspect]map[string]state{OfToolkit: {}, OfPart: {}, OfConsumer: {}, OfFinding: {}, OfLink: {}, OfVariable: {}}
	for _, t := range report.Toolkits {
		states[OfToolkit][t.Root] = state{strings.TrimSpace(fmt.Sprintf("%s %s %s (%s)", states[OfToolkit][t.Root].text, t.Kind.Title(), t.Version, t.Flavor)), t.Layer, t.Root}
	}
	for _, answer := range report.Consumers {
		name := string(answer.Name)
		if answer.Name.RunsInClang() {
			name += " " + answer.Version.Cut(1).String()
		}
		if consumer.Concerns(answer.Name, report.Inventory) {
			states[OfConsumer][name] = state{text: strings.TrimSpace(string(answer.Verdict) + " " + answer.Root)}
		}
	}
	for _, f := range report.Findings {
		states[OfFinding][f.Rule] = cmp.Or(states[OfFinding][f.Rule], state{text: string(f.Severity)})
	}
	for name, value := range system.Env {
		if snapshot.IsToolchainVariable(name) {
			states[OfVariable][name] = state{text: cmp.Or(value, `""`)}
		}
	}
	return states
}

// linkState reports false where a snapshot does not say.
func linkState(system view.System, name string) (state, bool) {
	v := view.New(system)
	found, ok := v.Lstat(name)
	switch {
	case !ok:
		return state{}, len(v.Doubts()) == 0
	case found.Path != name: // it is below a link, which is compared by itself
		return state{}, false
	case found.Kind == tree.Link:
		return state{"-> " + found.Target, found.Layer, name}, true
	}
	return state{"not a link", found.Layer, name}, true
}
