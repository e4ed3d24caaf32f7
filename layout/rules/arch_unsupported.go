package rules

import (
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var archUnsupported = &Rule{
	Name:     "arch-unsupported",
	Severity: Error,
	Cause:    "The CUDA release or the clang does not compile for an architecture given with --arch.",
	Symptoms: []string{
		"Unsupported gpu architecture",
		"is not defined for option",
		"unsupported CUDA gpu architecture",
		"invalid target ID",
		"is supported by CUDA versions between",
	},
	Fix: "Use a toolkit and a clang that know it.",
	check: func(s *Survey) []*Finding {
		var findings []*Finding
		for _, arch := range s.Settings.Archs {
			kind, name := toolkit.ROCm, consumer.ClangDeviceLibs
			if arch.IsNVIDIA() {
				kind, name = toolkit.CUDA, consumer.ClangCUDA
			}
			if t := s.Targets[kind].Toolkit; arch.IsNVIDIA() && t != nil && len(t.Version) > 1 && arch.UnfitCUDA(t.Version) != "" {
				findings = append(findings, found("%s", arch.UnfitCUDA(t.Version)).at(t.Root).of(kind))
			}
			var clangs []string
			for _, answer := range s.Answers {
				if answer.Name != name {
					continue
				}
				if answer.Version.Major() > tool.NewestClang || slices.Contains(tool.ReleaseOf(answer.Version).Architectures(), arch) {
					clangs = nil
					break
				}
				clangs = append(clangs, answer.Version.Cut(1).String())
			}
			if clangs != nil {
				findings = append(findings, found("clang %s does not know %s", strings.Join(clangs, " or "), arch).of(kind, name))
			}
		}
		return findings
	},
}
