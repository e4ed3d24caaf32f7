package repair

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// PrivateDir holds the merged trees that are added to an image.
const PrivateDir = "/opt/gpuroot"

// Shape is how a toolkit is given one root.
type Shape int

// The shapes, simplest first.
const (
	AsItIs Shape = iota // the toolkit's own root
	Merged              // a tree of links in the vendor's layout
	Nested              // the same, with HIP in a hip folder as ROCm had it up to 5.1
)

// Site is a toolkit with the root that the consumers are to be sent to.
type Site struct {
	Toolkit *toolkit.Toolkit
	Root    string

	v         view.View
	inventory toolkit.Inventory
	compiler  *toolkit.Toolkit // the LLVM that compiles HIP, if there is one
	root      []Step
}

// NewSite plans a root of one shape for a toolkit. It reports false if that shape does not apply.
// With within set, nothing is placed outside that folder.
func NewSite(v view.View, inventory toolkit.Inventory, t *toolkit.Toolkit, shape Shape, within string) (*Site, bool) {
	s := &Site{Toolkit: t, Root: t.Root, v: v, inventory: inventory}
	if t.Kind == toolkit.ROCm {
		s.compiler = s.hipCompiler()
	}
	if shape != AsItIs {
		s.Root = s.freeName(path.Join(cmp.Or(within, PrivateDir), string(t.Kind)))
	}
	switch {
	case shape == AsItIs && t.Root == "/usr", shape == Nested && !t.Has(toolkit.HIPLangPackage):
		return nil, false
	case shape == AsItIs:
	case t.Kind == toolkit.CUDA:
		s.root = s.mergedCUDA()
	default:
		s.root = s.mergedROCm(shape == Nested)
	}
	s.takeConventionalRoot(within == "")
	return s, true
}

func (s *Site) freeName(name string) string {
	free := name
	for n := 2; s.v.Exists(free); n++ {
		free = fmt.Sprint(name, "-", n)
	}
	return free
}

// takeConventionalRoot links the usual place to the root if that place is free, or is a folder with no toolkit of its own.
func (s *Site) takeConventionalRoot(mayWrite bool) {
	usual := s.Toolkit.Kind.ConventionalRoot()
	switch owner := s.inventory.At(s.v, s.Toolkit.Kind, usual); {
	case s.v.Same(usual, s.Root):
	case !mayWrite || owner != nil:
		return
	case !s.v.Exists(usual):
		s.root = append(s.root, Link(usual, s.Root))
	case len(s.root) == 0 && s.v.IsDir(usual) && s.v.First(usual+"/bin", usual+"/lib", usual+"/include") == "":
		for _, name := range []string{"bin", "include", "lib", "lib64", "libexec", "share", "nvvm", "targets", "llvm", "amdgcn"} {
			if s.v.Exists(s.Root+"/"+name) && !s.v.Exists(usual+"/"+name) {
				s.root = append(s.root, Link(usual+"/"+name, s.Root+"/"+name))
			}
		}
	default:
		return
	}
	s.Root = usual
}

// RootMeasure makes the root.
func (s *Site) RootMeasure() Measure {
	return Measure{Title: fmt.Sprintf("give %s a root that the tools know", s.Toolkit), Rank: RootLink, Steps: s.root, Serves: s.Toolkit.Kind}
}

// Measures lists all that may lead the consumers to the toolkit. The planner keeps those that are needed.
func (s *Site) Measures() []Measure {
	measures := append([]Measure{s.RootMeasure()}, s.InnerLinks()...)
	for _, llvm := range s.inventory.Of(toolkit.LLVM) {
		if !llvm.IsFork() || llvm == s.compiler || s.Toolkit.Kind == toolkit.CUDA {
			measures = append(measures, ClangOption(s.v, llvm, fmt.Sprintf("--%s-path=%s", s.Toolkit.Kind, s.Root)))
		}
	}
	if s.Toolkit.Has(toolkit.Nvcc) || s.Toolkit.Has(toolkit.Hipconfig) {
		measures = append(measures, s.OnPath())
	}
	for _, name := range pointers[s.Toolkit.Kind] {
		measures = append(measures, s.Point(name))
	}
	return measures
}

// OnPath puts the toolkit's programs first on PATH.
func (s *Site) OnPath() Measure {
	measure := Prepend("PATH", s.Root+"/bin")
	measure.Serves = s.Toolkit.Kind
	return measure
}

// pointers are the variables worth setting, the most wanted first.
var pointers = map[toolkit.Kind][]string{
	toolkit.CUDA: {"CUDAToolkit_ROOT", "CUDACXX", "CUDA_PATH"},
	toolkit.ROCm: {"CMAKE_PREFIX_PATH", "HIPCXX", "ROCM_PATH", "HIP_DEVICE_LIB_PATH"},
}

// Point sets a variable to what it should say for this toolkit. The measure has no steps if that is not known.
func (s *Site) Point(name string) Measure {
	value := s.Root
	switch name {
	case "CMAKE_PREFIX_PATH":
		return Prepend(name, s.Root)
	case "CUDACXX":
		if value += "/bin/nvcc"; !s.Toolkit.Has(toolkit.Nvcc) {
			return Measure{}
		}
	case "HIPCXX":
		if s.compiler == nil {
			return Measure{}
		}
		value = s.compiler.Install.Dir() + "/clang++"
	case "HIP_DEVICE_LIB_PATH":
		if value = s.inventory.DeviceLibsFor(s.Toolkit); value == "" {
			return Measure{}
		}
	}
	return SetTo(name, value)
}

// SetTo sets a variable.
func SetTo(name, value string) Measure {
	return Measure{Title: "set " + name, Rank: Variable, Steps: []Step{Set(name, value)}}
}

// Prepend puts a folder first in a search path.
func Prepend(name, dir string) Measure {
	rank := Variable
	if name == "PATH" {
		rank = SearchPath
	}
	return Measure{Title: fmt.Sprintf("put %s first in %s", dir, name), Rank: rank, Steps: []Step{{Action: PrependToVariable, Name: name, Value: dir}}}
}

// Drop takes a folder out of a search path.
func Drop(name, dir string) Measure {
	return Measure{Title: fmt.Sprintf("take %s out of %s", dir, name), Rank: Variable, Steps: []Step{{Action: DropFromVariable, Name: name, Value: dir}}}
}

// ClangOption gives an LLVM's clang and clang++ a default option, in configuration files whose names are free.
// An unused option is silent there, where in CFLAGS it would fail a build under -Werror.
func ClangOption(v view.View, llvm *toolkit.Toolkit, option string) Measure {
	if !llvm.Install.ReadsDefaultConfig() {
		return Measure{}
	}
	return Measure{
		Title: fmt.Sprintf("give clang %d in %s the option %s", llvm.Version.Major(), llvm.Install.Dir(), option),
		Rank:  ConfigFile,
		Steps: configFiles(v, llvm.Install, QuoteForClang(option)+"\n"),
	}
}

func configFiles(v view.View, install tool.ClangInstall, text string) []Step {
	names := []string{"clang.cfg", "clang++.cfg"}
	if clang, runs := tool.RunClang(v, install.Binary); runs && v.First(install.Dir()+"/"+names[0], install.Dir()+"/"+names[1]) != "" {
		names = []string{clang.Triple() + ".cfg"}
	}
	var steps []Step
	for _, name := range names {
		steps = append(steps, Step{Action: AddFile, Name: install.Dir() + "/" + name, Value: text})
	}
	return steps
}

var clangSpecial = regexp.MustCompile(`[\s\\"']`)

// QuoteForClang writes text as one word of a clang configuration file.
func QuoteForClang(text string) string { return clangSpecial.ReplaceAllString(text, `\$0`) }

// linkSet gathers the links of a merged tree. The first to claim a name keeps it.
type linkSet struct {
	root  string
	steps []Step
}

func (l *linkSet) add(name, target string) {
	if target != "" {
		l.claim(Link(path.Join(l.root, name), target))
	}
}

func (l *linkSet) claim(step Step) {
	if !slices.ContainsFunc(l.steps, func(s Step) bool { return view.Under(step.Name, s.Name) || view.Under(s.Name, step.Name) }) {
		l.steps = append(l.steps, step)
	}
}

// addLibraries links the libraries that match a pattern, and gives each the unversioned name that linkers ask for.
func (l *linkSet) addLibraries(v view.View, into, from, pattern string) {
	names := v.Match(from, pattern)
	for _, name := range names {
		l.add(into+"/"+name, v.Real(from+"/"+name))
	}
	for _, name := range names {
		if stem, _, versioned := strings.Cut(name, ".so."); versioned {
			l.add(into+"/"+stem+".so", v.Real(from+"/"+name))
		}
	}
}

// isShared reports whether a folder holds other software too, so that linking all of it would bring that along.
func (s *Site) isShared(dir string) bool {
	prefix := s.Toolkit.Root
	mixed := prefix == "/usr" || prefix == "/usr/local" || s.Toolkit.Flavor == toolkit.Conda
	return mixed && !strings.Contains(dir, "/targets/") && !strings.Contains(strings.TrimPrefix(dir, prefix), "cuda")
}

// InnerLinks adds to the toolkit's own folder the names that its vendor's full install has.
func (s *Site) InnerLinks() []Measure {
	t := s.Toolkit
	var measures []Measure
	add := func(name, target string) {
		if target != "" && !s.v.Exists(name) {
			measures = append(measures, Measure{Title: "add " + name, Rank: InnerLink, Steps: []Step{Link(name, target)}})
		}
	}
	for _, part := range []toolkit.Part{toolkit.Cudart, toolkit.HIPRuntime, toolkit.HSARuntime} {
		if stem, _, versioned := strings.Cut(t.Parts[part], ".so."); versioned {
			add(stem+".so", t.Parts[part])
		}
	}
	switch {
	case s.isShared(t.Root):
	case t.Kind == toolkit.CUDA:
		add(t.Root+"/lib64", t.Dir(toolkit.Cudart))
		add(t.Root+"/include", t.Dir(toolkit.CUDAHeaders))
	default:
		add(t.Root+"/amdgcn/bitcode", s.inventory.DeviceLibsFor(s.Toolkit))
		add(t.Root+"/llvm", s.v.First(t.Root+"/lib/llvm"))
	}
	return measures
}
