// Package cmake models CMake's search commands, and evaluates package files as far as they compute paths,
// imported targets and dependencies. Anything outside that subset raises a doubt; nothing is guessed.
package cmake

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Limits on one project, so that no package file can make the evaluator run or grow without end.
const (
	maxSteps = 200_000
	maxDepth = 64
	maxValue = 1 << 20
	maxBytes = 64 << 20 // all the text that expansions produce
)

// Install is one CMake.
type Install struct {
	Version version.Version
	Prefix  string
}

// Output is what a program that a package file runs would print.
type Output struct {
	Stdout, Stderr string
	Status         int
}

// Project is one configure run in a fresh build folder.
type Project struct {
	Install

	// Run answers execute_process. It reports false for a program that it has no model of.
	Run func(argv []string) (Output, bool)

	v       view.View
	vars    map[string]string
	parents []map[string]string
	cache   map[string]string
	env     view.Env // what the files set
	macros  map[string]macro
	targets map[string]*target
	guarded map[string]bool

	packages    []string // the find_package calls in progress
	lastMissing string   // the last path that EXISTS did not find
	lastLost    *Failure // the last dependency that was not found
	steps       int
	bytes       int
	depth       int
}

// NewProject starts a project whose cache holds these entries.
func NewProject(v view.View, install Install, cache view.Env) *Project {
	p := &Project{
		Install: install, v: v, cache: cache.With(nil), env: view.Env{},
		macros: map[string]macro{}, targets: map[string]*target{}, guarded: map[string]bool{},
	}
	p.vars = map[string]string{
		"CMAKE_VERSION":       fmt.Sprintf("%d.%d.%d", install.Version.Field(0), install.Version.Field(1), install.Version.Field(2)),
		"CMAKE_MAJOR_VERSION": strconv.Itoa(install.Version.Field(0)), "CMAKE_MINOR_VERSION": strconv.Itoa(install.Version.Field(1)),
		"CMAKE_SIZEOF_VOID_P": "8", "UNIX": "1", "CMAKE_HOST_UNIX": "1", "CMAKE_SYSTEM_NAME": "Linux", "CMAKE_HOST_SYSTEM_NAME": "Linux",
		"CMAKE_SYSTEM_PROCESSOR": v.Processor().Machine, "CMAKE_HOST_SYSTEM_PROCESSOR": v.Processor().Machine,
		"CMAKE_DL_LIBS": "dl", "CMAKE_SHARED_LIBRARY_SUFFIX": ".so", "CMAKE_SHARED_LIBRARY_PREFIX": "lib",
		"CMAKE_STATIC_LIBRARY_SUFFIX": ".a", "CMAKE_STATIC_LIBRARY_PREFIX": "lib",
	}
	if _, set := p.cache["CMAKE_INSTALL_PREFIX"]; !set {
		p.cache["CMAKE_INSTALL_PREFIX"] = "/usr/local"
	}
	return p
}

// Lookup reads a variable, or else the cache entry of that name.
func (p *Project) Lookup(name string) (string, bool) {
	if value, set := p.vars[name]; set {
		return value, true
	}
	value, set := p.cache[name]
	return value, set
}

// Get is [Project.Lookup] with "" for an unset variable.
func (p *Project) Get(name string) string {
	value, _ := p.Lookup(name)
	return value
}

// Set sets a variable.
func (p *Project) Set(name, value string) { p.vars[name] = value }

func (p *Project) lookupEnv(name string) (string, bool) {
	return p.v.WithEnv(p.env).LookupEnv(name)
}

// IsTrue reports whether CMake takes a variable with this value for true.
func IsTrue(value string) bool {
	switch strings.ToUpper(value) {
	case "", "0", "OFF", "NO", "FALSE", "N", "IGNORE", "NOTFOUND":
		return false
	}
	return !strings.HasSuffix(value, "-NOTFOUND")
}

// SplitList splits a CMake list and drops its empty elements.
func SplitList(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ';' })
}

// FailureKind says what stopped a configure run.
type FailureKind int

// The kinds of failure.
const (
	Fatal           FailureKind = iota // a package file stops with an error of its own
	PackageNotFound                    // Subject is the package
	FileMissing                        // Subject is a file that a package refers to
	PolicyTooOld                       // a package file asks for compatibility that this CMake has dropped
	IncludeMissing                     // Subject is an include folder of an imported target
	LibraryMissing                     // Subject is a file that an imported target links
)

// Failure is an error that CMake would report.
type Failure struct {
	Kind    FailureKind
	Message string
	Subject string
	File    string // the package file that it arose in
}

func (f *Failure) Error() string { return f.Message }

// errOutside ends an evaluation that has left the subset. The view has the doubt.
var errOutside = errors.New("outside the evaluated subset of CMake")

func (p *Project) outside(format string, args ...any) error {
	p.v.Doubt("%s: %s", p.Get("CMAKE_CURRENT_LIST_FILE"), fmt.Sprintf(format, args...))
	return errOutside
}

func (p *Project) fail(kind FailureKind, subject, format string, args ...any) error {
	return &Failure{Kind: kind, Subject: subject, Message: fmt.Sprintf(format, args...), File: p.Get("CMAKE_CURRENT_LIST_FILE")}
}

// opaque stands in a value that depends on something that is not modelled. It matters only if something is decided by it.
const opaque = "\x00unknown\x00"

func (p *Project) needKnown(values ...string) error {
	for _, value := range values {
		if strings.Contains(value, opaque) {
			return p.outside("it depends on the result of a command that is not modelled")
		}
	}
	return nil
}
