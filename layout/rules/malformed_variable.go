package rules

import (
	"regexp"
	"strings"

	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

var malformedVariable = &Rule{
	Name:     "malformed-variable",
	Severity: Warning,
	Cause: "A variable holds quotes, an unexpanded $NAME or ~, or semicolons in place of colons. No shell ever cleans it, so " +
		"tools take it as it stands.",
	Fix: "Write the plain path, with colons between entries.",
	check: func(s *Survey) []*Finding {
		var findings []*Finding
		for _, name := range toolkit.RootVariables {
			if value := s.Getenv(name); isMalformed(value) && name != "CXX" && (name != "LD_LIBRARY_PATH" || isMalformed(strings.ReplaceAll(value, ";", ":"))) {
				f := found("%s=%s is not a plain path or list of paths", name, value)
				if plain := plainly.Replace(strings.TrimSpace(value)); !isMalformed(plain) && !s.misleads(name) {
					f.try(repair.SetTo(name, plain))
				}
				findings = append(findings, f)
			}
		}
		return findings
	},
}

var (
	plainly     = strings.NewReplacer(`"`, "", "'", "", ";", ":", "\r", "")
	malformed   = regexp.MustCompile(`["';\r]|^\s|\s$|(^|:)~|\$[{(]?[A-Za-z_]`)
	loaderToken = regexp.MustCompile(`\$\{?(ORIGIN|LIB|PLATFORM)\b`)
)

func isMalformed(value string) bool {
	return malformed.MatchString(loaderToken.ReplaceAllString(value, ""))
}
