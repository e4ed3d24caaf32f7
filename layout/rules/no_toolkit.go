package rules

import (
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var noToolkit = &Rule{
	Name:     "no-toolkit",
	Severity: Error,
	Cause:    "The image holds no toolkit of the kind that its purpose needs.",
	Fix:      "Start from an image that has one, or install one.",
	check: func(s *Survey) []*Finding {
		var findings []*Finding
		for _, kind := range s.Needed {
			if !s.has(kind) {
				findings = append(findings, found("no %s toolkit was found", kind.Title()))
			}
		}
		if len(findings) == 0 && !s.has(toolkit.CUDA) && !s.has(toolkit.ROCm) {
			findings = append(findings, found("no CUDA or ROCm toolkit was found"))
		}
		for _, f := range findings {
			if s.Search != nil {
				f.advise("only the usual places and those that the environment names were searched; add others with --search")
			}
		}
		return findings
	},
}
