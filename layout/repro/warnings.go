package repro

import (
	"fmt"
	"slices"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

func (p *planner) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.Warnings, warning) {
		p.Warnings = append(p.Warnings, warning)
	}
}

// compareTools warns of what in the base may give another result than the reporter had.
func (p *planner) compareTools() {
	theirs, theirCMake := consumer.InstalledCMake(p.reported)
	switch ours, ourCMake := consumer.InstalledCMake(p.base.look()); {
	case ours == "":
		p.warn("the base has no cmake on its PATH")
	case theirs != "" && theirCMake.Version.Cut(2).Compare(ourCMake.Version.Cut(2)) != 0:
		p.warn("the reporter has CMake %s and the base %s", theirCMake.Version, ourCMake.Version)
	}
	reported := toolkit.Discover(p.reported.System)
	for _, own := range p.base.inventory().Toolkits {
		if slices.ContainsFunc(reported.Toolkits, func(t *toolkit.Toolkit) bool { return t.Kind == own.Kind && t.Root == own.Root }) {
			continue
		}
		if own.Kind != toolkit.LLVM {
			p.warn("the base has its own %s, which the tools may find; use a base with none", own)
		} else if clangs := reported.Of(toolkit.LLVM); len(clangs) > 0 {
			p.warn("the base has %s, and the reporter %s", own, toolkit.List(clangs))
		}
	}
}
