package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var toolkitsDisagree = &Rule{
	Name:     "toolkits-disagree",
	Severity: Error,
	Cause: "Each tool has its own search, and here they end at different toolkits, or one tool takes parts of two, or not " +
		"the one that you chose. The build then mixes versions with no error.",
	Fix: "Choose one with --cuda or --rocm, and normalize.",
	check: func(s *Survey) []*Finding {
		var findings []*Finding
		for _, kind := range []toolkit.Kind{toolkit.CUDA, toolkit.ROCm} {
			if f := s.disagreement(kind); f != nil {
				findings = append(findings, f)
			}
		}
		return findings
	},
}

func (s *Survey) disagreement(kind toolkit.Kind) *Finding {
	target := s.Targets[kind]
	users := map[*toolkit.Toolkit][]string{}
	var strays []consumer.Name
	for _, answer := range s.Answers {
		for _, t := range s.Owners(answer, kind) {
			if answer.Verdict != consumer.OK || t != target.Toolkit && IsOwnClang(answer, t) {
				continue
			}
			users[t] = slices.Compact(append(users[t], string(answer.Name)))
			if t != target.Toolkit {
				strays = slices.Compact(append(strays, answer.Name))
			}
		}
	}
	if len(strays) == 0 || len(users) == 1 && !target.Chosen {
		return nil
	}
	var sides, roots []string
	for _, t := range s.Inventory.Of(kind) {
		if names := users[t]; names != nil {
			sides, roots = append(sides, fmt.Sprintf("%s for %s", t, strings.Join(names, ", "))), append(roots, t.Root)
		}
	}
	f := found("the tools take %s", strings.Join(sides, "; and ")).of(kind, strays...)
	if target.Chosen {
		f.Message += fmt.Sprintf("; you chose %s", target.Toolkit)
		return s.lead(kind, f)
	}
	return f.at(roots...).advise("choose one with %s", kind.Flag())
}

// IsOwnClang reports whether an answer is for the clang that came with a ROCm, which rightly keeps to that ROCm.
func IsOwnClang(answer consumer.Answer, t *toolkit.Toolkit) bool {
	return answer.Name != consumer.CMakeHIPLanguage && answer.Clang != "" && answer.Clang == t.Parts[toolkit.Clang]
}

// Strays reports whether an answer uses a toolkit of this kind other than the target.
func (s *Survey) Strays(answer consumer.Answer, kind toolkit.Kind) bool {
	return slices.ContainsFunc(s.Owners(answer, kind), func(t *toolkit.Toolkit) bool { return t != s.Targets[kind].Toolkit && !IsOwnClang(answer, t) })
}
