package config

import (
	"cmp"
	"fmt"
	"regexp"

	"github.com/Masterminds/semver/v3"

	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
)

// PolicyFile is a policy as it is written.
type PolicyFile struct {
	Version      Word      `yaml:"version,omitempty"`
	For          Words     `yaml:"for,omitempty"`
	Toolkits     Ranges    `yaml:"toolkits,omitempty"`
	Arch         Words     `yaml:"arch,omitempty"`
	Driver       Word      `yaml:"driver,omitempty"`
	Consumers    Words     `yaml:"consumers,omitempty"`
	Ignore       []Ignored `yaml:"ignore,omitempty"`
	FailOn       Word      `yaml:"fail-on,omitempty"`
	AllowUnknown bool      `yaml:"allow-unknown,omitempty"`
}

// Ranges are the toolkits that must be there, each with a version range such as ">=12.4, <13", "6.4" or "*".
type Ranges struct {
	CUDA Word `yaml:"cuda,omitempty"`
	ROCm Word `yaml:"rocm,omitempty"`
	LLVM Word `yaml:"llvm,omitempty"`
}

// Ignored is a rule whose findings do not fail a check.
type Ignored struct {
	Rule   Word `yaml:"rule"`
	Reason Word `yaml:"reason"`
}

// Policy is what a policy file asks.
type Policy struct {
	Options layout.Options
	Gate    layout.Gate
}

// LoadPolicy reads a policy file. A mistake in it is an [*Error].
func LoadPolicy(name string) (*Policy, error) {
	policy := &Policy{Gate: layout.Gate{Ignore: map[string]string{}, Versions: map[toolkit.Kind]*semver.Constraints{}}}
	_, err := load(name, policy.take)
	return policy, err
}

// ParseVersion reads a version of numbers and dots.
func ParseVersion(text string) (version.Version, error) {
	parsed, ok := version.Parse(text)
	if !ok {
		return nil, fmt.Errorf("%q is not a version of numbers and dots", text)
	}
	return parsed, nil
}

func (p *Policy) take(file *PolicyFile) error {
	var errs [5]error
	p.Options.Purposes, errs[0] = each(file.For, OneOf("a purpose", layout.Purposes...))
	p.Options.Archs, errs[1] = each(file.Arch, tool.ParseArch)
	p.Options.Require, errs[2] = each(file.Consumers, OneOf("a consumer", consumer.Names()...))
	p.Options.Driver, errs[3] = one(file.Driver, ParseVersion)
	p.Gate.FailOn, errs[4] = one(file.FailOn, OneOf("a severity", rules.Error, rules.Warning, rules.Note))
	p.Gate.MustWork, p.Gate.AllowUnknown = p.Options.Require, file.AllowUnknown
	if err := cmp.Or(checkFormat(file.Version), cmp.Or(errs[:]...)); err != nil {
		return err
	}
	for kind, word := range map[toolkit.Kind]Word{toolkit.CUDA: file.Toolkits.CUDA, toolkit.ROCm: file.Toolkits.ROCm, toolkit.LLVM: file.Toolkits.LLVM} {
		var err error
		if p.Gate.Versions[kind], err = one(word, parseRange); err != nil {
			return err
		}
	}
	for _, ignored := range file.Ignore {
		if ignored.Rule.Text == "" || ignored.Reason.Text == "" {
			return at(max(ignored.Rule.Line, ignored.Reason.Line), "each entry of ignore needs a rule and a reason")
		}
		rule, err := one(ignored.Rule, OneOf("a rule", rules.Names()...))
		if err != nil {
			return err
		}
		p.Gate.Ignore[rule] = ignored.Reason.Text
	}
	return nil
}

var decimalComma = regexp.MustCompile(`\d,\d`)

func parseRange(text string) (*semver.Constraints, error) {
	wanted, err := semver.NewConstraint(text)
	if err != nil || decimalComma.MatchString(text) {
		return nil, fmt.Errorf(`%q is not a version range such as "12.4", ">=12.4, <13" or "*"`, text)
	}
	return wanted, nil
}
