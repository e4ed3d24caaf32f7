// Package rules turns what the consumers ran into, and what the files show, into findings that name the first cause.
// Each rule is one file and one entry of [All].
package rules

import (
	"fmt"
	"slices"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

// Severity is how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Weight orders severities: an error weighs most.
func (s Severity) Weight() int { return slices.Index([]Severity{Note, Warning, Error}, s) }

// Rule is one kind of trouble.
type Rule struct {
	Name     string   `json:"name"`
	Severity Severity `json:"severity"` // at its worst
	Cause    string   `json:"cause"`
	Symptoms []string `json:"symptoms"` // text that users see in their logs
	Fix      string   `json:"fix"`

	// Setup is set where the trouble may be no more than a setting that the vendor tells users to make.
	Setup bool `json:"-"`

	// explain claims a consumer's fault, or returns nil. check looks at the system by itself. A rule has either or both.
	explain func(*Survey, consumer.Fault) *Finding
	check   func(*Survey) []*Finding
}

// All lists the rules. A fault goes to the first that claims it.
var All = []*Rule{
	noToolkit,
	staleVariable, malformedVariable,
	hostCompilerMissing, hostCompilerTooNew, gccWithoutHeaders, cmakeTooOld,
	partMissing, toolkitShadowed, nvccMisplaced, cudaNotDiscoverable, cudaScattered,
	hipCompilerNotFound, hipPlatformNVIDIA, hipLangElsewhere, deviceLibsNotFound, deviceLibsUnfit, hipOlderThanClang, rocmNotDiscoverable,
	packageDependencyNotFound, packagePathWrong, packageTooOld, packageBroken, llvmToolMissing,
	stubOnRuntimePath, libraryNotFound, runtimeNotOnLoaderPath,
	toolkitsDisagree, hipHeadersShadowed, archUnsupported, driverTooOld, cudaNewerThanClang,
	conventionalRootMissing, libraryNamesMissing, curandHeaderMissing, nvlinkNotOnPath, libraryPathHidesBitcode,
	offloadRuntimeMissing, stubWithoutSoname, mathLibsOutsideRoot, thrustMoved, findHIPMisplaced, leftoverFolder,
	consumerFails,
}

// Names lists the rules' names.
func Names() []string {
	names := make([]string, len(All))
	for i, rule := range All {
		names[i] = rule.Name
	}
	return names
}

// Named returns the rule of that name, or nil.
func Named(name string) *Rule {
	if i := slices.IndexFunc(All, func(r *Rule) bool { return r.Name == name }); i >= 0 {
		return All[i]
	}
	return nil
}

// Finding is one instance of a rule.
type Finding struct {
	Rule      string          `json:"rule"`
	Severity  Severity        `json:"severity"`
	Message   string          `json:"message"`
	Paths     []string        `json:"paths"`
	Consumers []consumer.Name `json:"consumers,omitempty"` // those that it affects
	Hidden    bool            `json:"hidden,omitempty"`    // it shows only once another is repaired
	Fix       []repair.Step   `json:"fix"`
	Ignored   string          `json:"ignored,omitempty"` // a policy's reason for letting it pass
	Advice    string          `json:"advice,omitempty"`  // what to do where no step helps

	Kind     toolkit.Kind     `json:"-"`
	Measures []repair.Measure `json:"-"` // what might help
	// Answers are the keys of the answers whose faults it explains. A finding from the files alone has none.
	Answers []string `json:"-"`
}

func found(format string, args ...any) *Finding {
	return &Finding{Message: fmt.Sprintf(format, args...), Paths: []string{}, Fix: []repair.Step{}}
}

func (f *Finding) at(paths ...string) *Finding {
	f.Paths = append(f.Paths, slices.DeleteFunc(paths, func(name string) bool { return name == "" })...)
	return f
}

func (f *Finding) try(measures ...repair.Measure) *Finding {
	f.Measures = append(f.Measures, slices.DeleteFunc(measures, func(m repair.Measure) bool { return len(m.Steps) == 0 })...)
	return f
}

func (f *Finding) advise(format string, args ...any) *Finding {
	f.Advice = fmt.Sprintf(format, args...)
	return f
}

func (f *Finding) of(kind toolkit.Kind, affected ...consumer.Name) *Finding {
	f.Kind, f.Consumers = kind, affected
	return f
}

func (f *Finding) only(severity Severity) *Finding {
	f.Severity = severity
	return f
}

// Same reports whether two findings say the same thing.
func (f *Finding) Same(other *Finding) bool {
	return f.Rule == other.Rule && f.Message == other.Message
}
