// Package consumer predicts what each tool will find. A consumer is a pure function from a system to an answer,
// with the trail of places that it looked at.
package consumer

import (
	"fmt"
	"slices"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Name identifies a consumer.
type Name string

// The consumers.
const (
	CMakeCUDAToolkit  Name = "cmake-cudatoolkit"
	CMakeCUDALanguage Name = "cmake-cuda-language"
	CMakeFindCUDA     Name = "cmake-findcuda"
	ClangCUDA         Name = "clang-cuda"
	CMakeHIPLanguage  Name = "cmake-hip-language"
	CMakeHIP          Name = "cmake-hip"
	CMakeHSA          Name = "cmake-hsa"
	ClangHIP          Name = "clang-hip"
	ClangDeviceLibs   Name = "clang-rocm-device-libs"
	Loader            Name = "loader"
	LLVMOffload       Name = "llvm-offload"
)

// definition is one consumer. Exactly one of its functions is set.
type definition struct {
	name      Name
	kind      toolkit.Kind // "" for one that serves both
	withCMake func(*configure)
	withClang func(*run, tool.Clang)
	alone     func(*run)
}

var definitions = []definition{
	{name: CMakeCUDAToolkit, kind: toolkit.CUDA, withCMake: cmakeCUDAToolkit},
	{name: CMakeCUDALanguage, kind: toolkit.CUDA, withCMake: cmakeCUDALanguage},
	{name: CMakeFindCUDA, kind: toolkit.CUDA, withCMake: cmakeFindCUDA},
	{name: ClangCUDA, kind: toolkit.CUDA, withClang: clangCUDA},
	{name: CMakeHIPLanguage, kind: toolkit.ROCm, withCMake: cmakeHIPLanguage},
	{name: CMakeHIP, kind: toolkit.ROCm, withCMake: cmakeHIP},
	{name: CMakeHSA, kind: toolkit.ROCm, withCMake: cmakeHSA},
	{name: ClangHIP, kind: toolkit.ROCm, withClang: clangHIP},
	{name: ClangDeviceLibs, kind: toolkit.ROCm, withClang: clangDeviceLibs},
	{name: LLVMOffload, withCMake: llvmOffload},
	{name: Loader, alone: loader},
}

// Names lists every consumer, in the order of reports.
func Names() []Name {
	names := make([]Name, len(definitions))
	for i, d := range definitions {
		names[i] = d.name
	}
	return names
}

func (n Name) definition() definition {
	for _, d := range definitions {
		if d.name == n {
			return d
		}
	}
	return definition{}
}

// Kind is the kind of toolkit that a consumer looks for, or "" if it serves both.
func (n Name) Kind() toolkit.Kind { return n.definition().kind }

// RunsInCMake reports whether a consumer's tool is CMake.
func (n Name) RunsInCMake() bool { return n.definition().withCMake != nil }

// RunsInClang reports whether a consumer's tool is clang, so that it answers once for each clang.
func (n Name) RunsInClang() bool { return n.definition().withClang != nil }

// Concerns reports whether a system has a toolkit for a consumer to find.
func Concerns(name Name, inventory toolkit.Inventory) bool {
	return slices.ContainsFunc(inventory.Toolkits, func(t *toolkit.Toolkit) bool {
		return t.Kind == name.Kind() || name.Kind() == "" && t.Kind != toolkit.LLVM
	})
}

// Verdict is whether a consumer gets what it needs.
type Verdict string

// The verdicts. Unknown is given wherever the model cannot tell.
const (
	OK      Verdict = "ok"
	Fails   Verdict = "fails"
	Unknown Verdict = "unknown"
)

// Answer is one consumer's prediction.
type Answer struct {
	Name    Name            `json:"name"`
	Tool    string          `json:"tool"`
	Version version.Version `json:"version"`
	Assumed bool            `json:"assumed,omitempty"` // the image does not have this version of the tool
	Verdict Verdict         `json:"verdict"`
	Root    string          `json:"root"`
	Trail   []string        `json:"trail"`
	Error   string          `json:"error,omitempty"` // the first fault, or the first doubt

	// Faults are in the order that the tool meets them. With an OK verdict they are those that show only later, in the build.
	Faults []Fault `json:"-"`
	// Uses are the link-free files that it settled on, the most telling first.
	Uses []string `json:"-"`
	// Clang is the binary that a clang consumer stands for, or that a CMake consumer compiles with.
	Clang string `json:"-"`
}

// Works reports whether the tool succeeds and leaves no trouble for later.
func (a Answer) Works() bool { return a.Verdict == OK && len(a.Faults) == 0 }

// Key tells an answer from the others of a run, and stays the same when the system is repaired.
func (a Answer) Key() string {
	if a.Name.RunsInClang() {
		return string(a.Name) + " " + a.Clang
	}
	return string(a.Name)
}

// Settings are the user's choices that predictions depend on.
type Settings struct {
	CMake, Clang version.Version // predict for these versions; nil means the image's own
	Archs        []tool.Arch

	// AssumeBuildTools takes a compiler and make for present, since the caller will install them.
	AssumeBuildTools bool
	// MustLoad are libraries that a program has to find by name alone.
	MustLoad []string
	// Kinds limits the run to the consumers of these kinds of toolkit; nil means all.
	Kinds []toolkit.Kind
}

// Run asks every consumer. A clang consumer answers once for each clang.
func Run(system view.System, inventory toolkit.Inventory, settings Settings) []Answer {
	var answers []Answer
	for _, d := range definitions {
		if d.kind != "" && settings.Kinds != nil && !slices.Contains(settings.Kinds, d.kind) {
			continue
		}
		start := func() *run {
			return &run{View: view.New(system), inventory: inventory, settings: settings, answer: Answer{Name: d.name}, kind: d.kind}
		}
		switch {
		case d.withClang != nil:
			answers = append(answers, forEachClang(start, d.withClang)...)
		case d.withCMake != nil:
			r := start()
			if c := r.startCMake(); c != nil {
				d.withCMake(c)
			}
			answers = append(answers, r.finish())
		default:
			r := start()
			d.alone(r)
			answers = append(answers, r.finish())
		}
	}
	return answers
}

// run is one consumer at work.
type run struct {
	view.View

	inventory toolkit.Inventory
	settings  Settings
	kind      toolkit.Kind // what it is looking for at the moment
	answer    Answer
	failed    bool
}

// fail records a fault that stops the tool.
func (r *run) fail(fault Fault, format string, args ...any) {
	r.failed = true
	r.failLater(fault, format, args...)
}

// failLater records a fault that the tool passes over, and that breaks the build afterwards.
func (r *run) failLater(fault Fault, format string, args ...any) {
	fault.Message = fmt.Sprintf(format, args...)
	if fault.Kind == "" {
		fault.Kind = r.kind
	}
	r.answer.Faults = append(r.answer.Faults, fault)
	r.Note("%s", fault.Message)
}

func (r *run) use(files ...string) {
	for _, file := range files {
		if resolved := r.Real(file); resolved != "" {
			r.answer.Uses = append(r.answer.Uses, resolved)
		}
	}
}

func (r *run) finish() Answer {
	a := r.answer
	a.Verdict, a.Trail = OK, append([]string{}, r.Trail()...)
	if len(a.Faults) > 0 {
		a.Error = a.Faults[0].Message
	}
	if r.failed {
		a.Verdict, a.Root = Fails, ""
	}
	if doubts := r.Doubts(); len(doubts) > 0 {
		a.Verdict, a.Root, a.Faults, a.Uses, a.Error = Unknown, "", nil, nil, doubts[0]
		a.Trail = append(a.Trail, doubts...)
	}
	return a
}
