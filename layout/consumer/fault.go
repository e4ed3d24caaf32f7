package consumer

import (
	"fmt"
	"strings"

	"github.com/gpuroot/gpuroot/layout/toolkit"
)

// Cause is why a consumer fails, in the consumer's own terms. Rules turn causes into findings.
type Cause int

// The causes. Each comment says what [Fault.Subject] holds.
const (
	NotFound          Cause = iota + 1 // the search ended with nothing; the part that was looked for
	PartLacking                        // the root that was settled on lacks a part; that part
	NvccMisplaced                      // nvcc runs away from its profile, so no root comes of it; that nvcc
	RootRejected                       // LLVM's tests are given a root that clang turns down; that root
	NoHostCompiler                     // its name
	HostTooNew                         // the compiler
	GCCWithoutHeaders                  // the GCC folder
	NoHIPCompiler                      // nothing
	HIPLangElsewhere                   // the root that lacks the hip-lang package
	HIPPlatformNVIDIA                  // hipconfig
	PackageNotFound                    // the CMake package
	PackageBroken                      // what the package refers to and cannot find
	PackagePathWrong                   // the path that the package computed
	PolicyTooOld                       // the package file
	DeviceLibsUnfit                    // the folder of device libraries
	HIPHeadersTooOld                   // the header
	ToolMissing                        // a program or library of LLVM's
	Unloadable                         // the library that cannot be found
	StubLoaded                         // the stub
	NotOnLoaderPath                    // the library that dlopen cannot find
	Unsupported                        // nothing
)

// Fault is one failure.
type Fault struct {
	Cause   Cause
	Kind    toolkit.Kind
	Message string // close to the tool's own words
	Subject string
	Path    string // where it went wrong: a root, a package file, or what needs a library

	// Setting is the variable or option that sent the tool the wrong way, if one did.
	Setting Setting
}

// Origin is where a setting comes from.
type Origin int

// The origins.
const (
	FromEnv Origin = iota + 1
	FromDefine
	FromCache
	FromClangOption
)

// Setting is an environment variable, a CMake variable or a clang option. The zero Setting is none.
type Setting struct {
	Origin      Origin
	Name, Value string
}

func (s Setting) String() string {
	switch s.Origin {
	case FromDefine:
		return fmt.Sprintf("-D%s=%s", s.Name, s.Value)
	case FromCache:
		return fmt.Sprintf("%s=%s in CMakeCache.txt", s.Name, s.Value)
	case FromClangOption:
		return s.Name + " in clang's configuration"
	default:
		return s.Name + "=" + s.Value
	}
}

func (r *run) envSetting(name string) Setting {
	if strings.HasPrefix(name, "-") {
		return Setting{Origin: FromClangOption, Name: name}
	}
	if value, set := r.LookupEnv(name); set {
		return Setting{Origin: FromEnv, Name: name, Value: value}
	}
	return Setting{}
}

func (r *run) cmakeSetting(name string) Setting {
	value, set := r.Define(name)
	if _, defined := r.Defines[name]; defined {
		return Setting{Origin: FromDefine, Name: name, Value: value}
	} else if set {
		return Setting{Origin: FromCache, Name: name, Value: value}
	}
	return Setting{}
}
