package tool

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
)

// Arch is a GPU architecture as clang names it, such as sm_90 or gfx90a.
type Arch string

var archName = regexp.MustCompile(`^(sm_\d{2,3}[af]?|gfx\d{2,3}[0-9a-f]|gfx\d+(-\d)?-generic)$`)

// ParseArch checks the spelling of an architecture.
func ParseArch(text string) (Arch, error) {
	if !archName.MatchString(text) {
		return "", fmt.Errorf("%q is not a GPU architecture such as sm_90 or gfx90a", text)
	}
	return Arch(text), nil
}

// IsNVIDIA reports whether a is one of NVIDIA's; the others are AMD's.
func (a Arch) IsNVIDIA() bool { return strings.HasPrefix(string(a), "sm_") }

// ISALibrary names the ROCm device library for an AMD architecture.
func (a Arch) ISALibrary() string { return "oclc_isa_version_" + strings.TrimPrefix(string(a), "gfx") }

// cudaSpans gives, by compute capability, the first CUDA that compiles for it and the first that no longer does.
var cudaSpans = map[int][2]version.Version{
	35: {{5}, {12}}, 37: {{6, 5}, {12}}, 50: {{6}, {13}}, 52: {{6, 5}, {13}}, 53: {{7}, {13}},
	60: {{8}, {13}}, 61: {{8}, {13}}, 62: {{8}, {13}}, 70: {{9}, {13}}, 72: {{9, 1}, {13}},
	75: {{10}}, 80: {{11}}, 86: {{11, 1}}, 87: {{11, 4}}, 88: {{13}}, 89: {{11, 8}}, 90: {{11, 8}},
	100: {{12, 8}}, 101: {{12, 8}, {13}}, 103: {{12, 9}}, 110: {{13}}, 120: {{12, 8}}, 121: {{12, 9}},
}

// UnfitCUDA says why a CUDA version cannot compile for an NVIDIA architecture, or returns "".
func (a Arch) UnfitCUDA(cuda version.Version) string {
	span, known := cudaSpans[version.Find(string(a)).Major()]
	switch {
	case a == "sm_90a":
		span[0] = version.Version{12}
	case strings.HasSuffix(string(a), "f") && !span[0].AtLeast(12, 9):
		span[0] = version.Version{12, 9}
	}
	switch {
	case !known:
		return fmt.Sprintf("no known CUDA release compiles for %s", a)
	case cuda.Compare(span[0]) < 0:
		return fmt.Sprintf("%s needs CUDA %s or later, not %s", a, span[0], cuda)
	case span[1] != nil && cuda.Compare(span[1]) >= 0:
		return fmt.Sprintf("CUDA %s dropped %s, and this is %s", span[1], a, cuda)
	}
	return ""
}
