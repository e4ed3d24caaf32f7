package distill

import (
	"bytes"
	"regexp"

	"github.com/gpuroot/gpuroot/layout/version"
)

// versionFinders read a program's version from the strings inside it.
var versionFinders = map[string]func() *versionFinder{
	"nvcc":  func() *versionFinder { return &versionFinder{anchor: []byte(", release "), pattern: nvccBanner} },
	"cmake": func() *versionFinder { return &versionFinder{anchor: []byte("."), pattern: cmakeRelease, series: true} },
}

var (
	nvccBanner   = regexp.MustCompile(`, release \d+\.\d+, V(\d+\.\d+\.\d+)`)
	cmakeRelease = regexp.MustCompile(`(?:^|[^\d.])([3-9]\.\d{1,2}\.\d{1,2})(?:-rc\d)?\x00`)
	cmakeSeries  = regexp.MustCompile(`/cmake-(\d+\.\d+)[/\x00]`)
)

// reach is how far a match may extend on either side of its anchor.
const reach = 40

// versionFinder is written a whole program, in pieces. It runs its pattern only around an anchor that a digit follows.
type versionFinder struct {
	anchor  []byte
	pattern *regexp.Regexp
	// series is set for CMake, which mentions many versions. Its own is the highest in the series of its module folder.
	series bool

	window []byte
	prefix version.Version
	found  map[string]bool
}

func (f *versionFinder) Write(p []byte) (int, error) {
	f.window = append(f.window[:0], f.window[max(0, len(f.window)-2*reach):]...)
	f.window = append(f.window, p...)
	for at := 0; ; {
		i := bytes.Index(f.window[at:], f.anchor)
		if i < 0 {
			return len(p), nil
		}
		at += i + len(f.anchor)
		if at < len(f.window) && f.window[at] >= '0' && f.window[at] <= '9' {
			f.match(f.window[max(0, at-reach):min(len(f.window), at+reach)])
		}
	}
}

func (f *versionFinder) match(text []byte) {
	for _, m := range f.pattern.FindAllSubmatch(text, -1) {
		if f.found == nil {
			f.found = map[string]bool{}
		}
		if len(f.found) < 1000 {
			f.found[string(m[1])] = true
		}
	}
	if f.series {
		if m := cmakeSeries.FindSubmatch(text); m != nil {
			f.prefix = version.Find(string(m[1]))
		}
	}
}

func (f *versionFinder) version() string {
	best := f.prefix
	for text := range f.found {
		if v := version.Find(text); (!f.series || f.prefix != nil && v.Within(f.prefix)) && v.Compare(best) >= 0 {
			best = v
		}
	}
	return best.String()
}
