// Package view is how the models of tools look at a system: a file tree, an environment, and a record of doubt.
package view

import (
	"maps"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
)

// DefaultPath is what container runtimes use when an image sets no PATH.
const DefaultPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// System is everything that a prediction depends on.
type System struct {
	Tree     *tree.Tree
	Env      Env
	Platform string // such as linux/amd64
	Defines  Env    // the user's own -D options to CMake
	Cache    Env    // what an earlier CMake run left in the user's build folder

	// Search, if not nil, limits the search for toolkits to known places, to what Env points at, and to these folders.
	Search []string
	// Observer, if set, is told of everything that is looked at.
	Observer Observer
}

// Observer learns what the models looked at, so that a snapshot can hold just that.
type Observer interface {
	LookedUp(path string)
	Read(path string)
	Listed(dir string, pattern string)
	Variable(name string)
}

// Env maps names to values.
type Env map[string]string

// ParseEnv reads NAME=VALUE settings. The last value of a name wins.
func ParseEnv(settings []string) Env {
	env := Env{}
	for _, setting := range settings {
		if name, value, ok := strings.Cut(setting, "="); ok && name != "" {
			env[name] = value
		}
	}
	return env
}

// With returns a copy of e with other's values on top.
func (e Env) With(other Env) Env {
	merged := Env{}
	maps.Copy(merged, e)
	maps.Copy(merged, other)
	return merged
}

// Names lists the names in order.
func (e Env) Names() []string { return slices.Sorted(maps.Keys(e)) }

// Settings lists NAME=VALUE in order.
func (e Env) Settings() []string {
	settings := e.Names()
	for i, name := range settings {
		settings[i] += "=" + e[name]
	}
	return settings
}

// Processor is the names that one processor goes by.
type Processor struct {
	Go          string
	Machine     string // as uname prints it
	Triplet     string // Debian's multiarch folder
	CUDATargets []string
}

var processors = []Processor{
	{Go: "amd64", Machine: "x86_64", Triplet: "x86_64-linux-gnu", CUDATargets: []string{"x86_64-linux"}},
	{Go: "arm64", Machine: "aarch64", Triplet: "aarch64-linux-gnu", CUDATargets: []string{"aarch64-linux", "sbsa-linux"}},
	{Go: "ppc64le", Machine: "ppc64le", Triplet: "powerpc64le-linux-gnu", CUDATargets: []string{"ppc64le-linux"}},
}

// Processor describes the system's processor. With no platform given, it is amd64.
func (s System) Processor() Processor {
	fields := strings.Split(s.Platform, "/")
	if len(fields) < 2 {
		return processors[0]
	}
	for _, p := range processors {
		if p.Go == fields[1] {
			return p
		}
	}
	return Processor{Go: fields[1], Machine: fields[1], Triplet: fields[1] + "-linux-gnu"}
}

// GuessPlatform tells the platform of a root file system from its dynamic loader, or else from its CUDA targets.
func GuessPlatform(files *tree.Tree) string {
	for _, clue := range [][2]string{
		{"/lib64/ld-linux-x86-64.so.2", "amd64"},
		{"/lib/ld-linux-aarch64.so.1", "arm64"},
		{"/lib64/ld64.so.2", "ppc64le"},
		{"/usr/local/cuda/targets/x86_64-linux", "amd64"},
		{"/usr/local/cuda/targets/sbsa-linux", "arm64"},
		{"/usr/local/cuda/targets/aarch64-linux", "arm64"},
	} {
		if _, err := files.Resolve(clue[0]); err == nil {
			return "linux/" + clue[1]
		}
	}
	return "linux/amd64"
}
