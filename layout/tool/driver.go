package tool

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
)

// driverBranches gives the newest CUDA that each branch of NVIDIA's Linux driver fully supports.
var driverBranches = []struct {
	branch int
	cuda   version.Version
}{
	{410, ver{10, 0}}, {418, ver{10, 1}}, {440, ver{10, 2}}, {450, ver{11, 0}}, {455, ver{11, 1}}, {460, ver{11, 2}},
	{465, ver{11, 3}}, {470, ver{11, 4}}, {495, ver{11, 5}}, {510, ver{11, 6}}, {515, ver{11, 7}}, {520, ver{11, 8}},
	{525, ver{12, 0}}, {530, ver{12, 1}}, {535, ver{12, 2}}, {545, ver{12, 3}}, {550, ver{12, 4}}, {555, ver{12, 5}},
	{560, ver{12, 6}}, {565, ver{12, 7}}, {570, ver{12, 8}}, {575, ver{12, 9}}, {580, ver{13, 0}}, {590, ver{13, 1}},
	{595, ver{13, 2}}, {610, ver{13, 3}},
}

// CUDAOfDriver is the newest CUDA that a driver is known to support in full.
func CUDAOfDriver(driver version.Version) version.Version {
	cuda := version.Version{9, 2}
	for _, row := range driverBranches {
		if driver.AtLeast(row.branch) {
			cuda = row.cuda
		}
	}
	return cuda
}

var requirementTerm = regexp.MustCompile(`^(cuda|driver|brand|arch)(>=|<=|!=|=|>|<)(.+)$`)

// MeetsRequirement evaluates NVIDIA_REQUIRE_CUDA as the container runtime does: spaces mean or, commas mean and.
// Where it is not met outright, brands lists the GPU brands on which it would be.
func MeetsRequirement(requirement string, driver version.Version) (met bool, brands []string) {
	have := map[string]version.Version{"cuda": CUDAOfDriver(driver), "driver": driver}
	for alternative := range strings.FieldsSeq(requirement) {
		holds, brand := true, ""
		for term := range strings.SplitSeq(alternative, ",") {
			switch m := requirementTerm.FindStringSubmatch(term); {
			case m == nil:
				holds = false
			case m[1] == "brand":
				brand = m[3]
			case m[1] != "arch":
				order := have[m[1]].Compare(version.Find(m[3]))
				holds = holds && (m[2] == "!=" && order != 0 || m[2] != "!=" && strings.Contains(m[2], string("<=>"[order+1])))
			}
		}
		if holds && brand == "" {
			return true, nil
		} else if holds && !slices.Contains(brands, brand) {
			brands = append(brands, brand)
		}
	}
	return strings.TrimSpace(requirement) == "", brands
}
