// Package layouttest loads the layouts in testdata/layouts with the real tools' recorded answers, and generates new ones.
package layouttest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images/imagestest"
	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Fixture is one layout. Its comments of the form "# KEY: WORDS" tell the tests what to expect of it:
//
//	finds    every rule that gives an error or a warning, and any that must give a note
//	has      its toolkits, as KIND,FLAVOR,VERSION,ROOT
//	choose   the --cuda or --rocm that it needs to be normalized
//	unfixed  the consumers that no plan can make work
//	no-lab   why the real tools cannot be run on it
type Fixture struct {
	Name string
	Path string
	Text string
}

// All lists the fixtures.
func All(t testing.TB) []Fixture {
	t.Helper()
	paths, err := filepath.Glob(imagestest.Testdata("layouts/*.snapshot"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	fixtures := make([]Fixture, len(paths))
	for i, path := range paths {
		fixtures[i] = Named(t, strings.TrimSuffix(filepath.Base(path), ".snapshot"))
	}
	return fixtures
}

// Named loads one fixture.
func Named(t testing.TB, name string) Fixture {
	t.Helper()
	path := imagestest.Testdata("layouts/" + name + ".snapshot")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	return Fixture{Name: name, Path: path, Text: string(text)}
}

// Says returns the words after a key, and whether the key is there.
func (f Fixture) Says(key string) ([]string, bool) {
	var words []string
	matches := regexp.MustCompile(`(?m)^# `+key+`:(.*)$`).FindAllStringSubmatch(f.Text, -1)
	for _, m := range matches {
		words = append(words, strings.Fields(m[1])...)
	}
	return words, matches != nil
}

// InLab reports whether the real tools can be run on the fixture.
func (f Fixture) InLab() bool {
	_, excused := f.Says("no-lab")
	return !excused
}

// Choice is the options with which the fixture is normalized.
func (f Fixture) Choice() layout.Options {
	var options layout.Options
	words, _ := f.Says("choose")
	for i := 0; i+1 < len(words); i += 2 {
		if words[i] == "--cuda" {
			options.CUDA = words[i+1]
		} else {
			options.ROCm = words[i+1]
		}
	}
	return options
}

// Normalize plans a repair, and returns the options that it took. Where the layout prefers no toolkit it chooses the first.
func Normalize(t require.TestingT, system view.System, options layout.Options) (*layout.Plan, layout.Options) {
	plan, err := layout.Normalize(system, options)
	if err != nil {
		for _, kit := range slices.Backward(gpuToolkits(system)) {
			if kit.Compiles() && kit.Kind == toolkit.CUDA {
				options.CUDA = kit.Root
			} else if kit.Compiles() {
				options.ROCm = kit.Root
			}
		}
		plan, err = layout.Normalize(system, options)
	}
	require.NoError(t, err)
	return plan, options
}

// Alone is the fixture as it is written.
func (f Fixture) Alone(t require.TestingT) view.System {
	parsed, err := snapshot.Read(strings.NewReader(f.Text))
	require.NoError(t, err, f.Name)
	return parsed.System
}

// OnLab is the fixture on top of the compilers in testdata/lab.snapshot, as the real tools meet it.
// One that cannot be run there stands alone.
func (f Fixture) OnLab(t require.TestingT) view.System {
	if !f.InLab() {
		return f.Alone(t)
	}
	lab, err := os.ReadFile(imagestest.Testdata("lab.snapshot"))
	require.NoError(t, err)
	_, entries, _ := strings.Cut(string(lab), fmt.Sprintln("gpuroot snapshot", snapshot.Version))
	for line := range strings.Lines(f.Text) {
		if strings.HasPrefix(line, "dir ") { // a folder may be named only once
			entries = strings.Replace(entries, "\n"+line, "\n", 1)
		}
	}
	return Fixture{Name: f.Name, Text: f.Text + "\n" + entries}.Alone(t)
}

// About is the fixture's first line.
func (f Fixture) About() string {
	line, _, _ := strings.Cut(f.Text, "\n")
	return line
}
