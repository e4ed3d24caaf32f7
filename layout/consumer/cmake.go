package consumer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// The CMake versions that the model covers, and the one that is assumed where an image has none.
var (
	oldestCMake  = version.Version{3, 20}
	newestCMake  = version.Version{4, 4}
	assumedCMake = version.Version{3, 31, 8}
)

// configure is a consumer that runs as a CMake project with C++ enabled.
type configure struct {
	*run
	*cmake.Project

	cxx string // "" where the compiler is assumed
}

// InstalledCMake finds the cmake on PATH. Its version is nil where that cannot be told.
func InstalledCMake(v view.View) (program string, install cmake.Install) {
	if program = v.Which("cmake"); program == "" {
		return "", install
	}
	binary := v.Real(program)
	if _, isBinary := v.Binary(binary); !isBinary && strings.Contains(v.Text(binary), "from cmake import") { // pip's launcher
		binary = v.First(v.Glob(path.Dir(path.Dir(binary)) + "/lib/python3*/*-packages/cmake/data/bin/cmake")...)
	} else if command, runs := tool.Follow(view.New(v.System), binary); runs {
		binary = v.Real(command.Path)
	}
	install.Prefix = path.Dir(path.Dir(binary))
	facts, _ := view.New(v.System).Binary(binary)
	if install.Version = version.Find(facts.Version); install.Version == nil {
		for _, name := range v.Match(install.Prefix+"/share", "cmake-[0-9]*") {
			install.Version = version.Find(name)
		}
	}
	return program, install
}

// startCMake models project(p CXX). It returns nil if that fails.
func (r *run) startCMake() *configure {
	program, install := InstalledCMake(r.View)
	r.answer.Tool, r.answer.Assumed = program, program == ""
	if wanted := r.settings.CMake; wanted != nil && (len(wanted) > len(install.Version) || !install.Version.Within(wanted)) {
		r.answer.Tool, r.answer.Assumed = "", true
	}
	if r.answer.Assumed {
		install = cmake.Install{Version: r.settings.CMake, Prefix: "/usr"}
		if install.Version == nil {
			install.Version = assumedCMake
		}
	}
	r.answer.Version = install.Version
	if len(install.Version) == 2 {
		install.Version = append(slices.Clone(install.Version), 99) // the last release of the series
	}
	switch {
	case install.Version == nil:
		r.Doubt("the version of %s cannot be told; pass --cmake", program)
	case install.Version.Compare(oldestCMake) < 0:
		r.Doubt("CMake %s is older than %s, the oldest that is modelled; pass --cmake for the one you will use", install.Version, oldestCMake)
	case install.Version.Cut(2).Compare(newestCMake) > 0:
		r.Note("CMake %s is taken to search as %s does", install.Version, newestCMake)
	}

	c := &configure{run: r, Project: cmake.NewProject(r.View, install, r.Cache.With(r.Defines))}
	c.Run = c.execute
	for _, name := range []string{"CMAKE_TOOLCHAIN_FILE", "CMAKE_SYSROOT", "CMAKE_FIND_ROOT_PATH", "CMAKE_IGNORE_PATH", "CMAKE_IGNORE_PREFIX_PATH"} {
		if c.Get(name) != "" || name == "CMAKE_TOOLCHAIN_FILE" && r.Getenv(name) != "" {
			r.Doubt("%s changes CMake's searches in ways that are not modelled", name)
		}
	}
	if !c.enableCXX(program == "" || r.settings.AssumeBuildTools) {
		return nil
	}
	return c
}

func (c *configure) enableCXX(mayAssume bool) bool {
	var setting Setting
	c.cxx, setting = c.chosenCompiler("CMAKE_CXX_COMPILER", "CXX")
	if setting.Origin == 0 {
		c.cxx = c.Find(cmake.Query{Kind: cmake.Program, Names: []string{"CC", "c++", "g++", "icpx", "clang++"}})
	}
	switch {
	case c.cxx == "" && setting.Origin != 0:
		c.fail(Fault{Cause: NoHostCompiler, Subject: setting.Value, Setting: setting}, "Could not find compiler set in %s", setting)
	case c.cxx == "" && mayAssume:
		c.Note("no C++ compiler; assuming that g++ will be installed")
	case c.cxx == "":
		c.fail(Fault{Cause: NoHostCompiler, Subject: "c++"}, "No CMAKE_CXX_COMPILER could be found")
	case !mayAssume && c.Find(cmake.Query{Kind: cmake.Program, Names: []string{"make", "gmake", "ninja"}}) == "":
		c.fail(Fault{Cause: NoHostCompiler, Subject: "make"}, "CMake was unable to find a build program")
	}
	c.Set("CMAKE_CXX_COMPILER", cmp.Or(c.cxx, "/usr/bin/c++"))
	c.Set("CMAKE_CXX_COMPILER_ID", "GNU")
	if _, isClang := tool.RunClang(view.New(c.System), c.cxx); isClang || strings.HasSuffix(c.cxx, "hipcc") {
		c.Set("CMAKE_CXX_COMPILER_ID", "Clang")
	}
	c.enableMultiarch(c.Project)
	return !c.failed
}

func (c *configure) enableMultiarch(project *cmake.Project) {
	if triplet := c.Processor().Triplet; c.IsDir("/usr/lib/" + triplet) {
		project.Set("CMAKE_LIBRARY_ARCHITECTURE", triplet)
	}
}

// chosenCompiler returns the compiler that a CMake variable or else an environment variable names.
// It is "" if that does not exist, and the setting is zero if there is none.
func (c *configure) chosenCompiler(variable, envName string) (string, Setting) {
	setting := c.cmakeSetting(variable)
	if !cmake.IsTrue(setting.Value) {
		setting = c.envSetting(envName)
	}
	words := strings.FieldsFunc(setting.Value, func(r rune) bool { return r == ' ' || r == ';' })
	if len(words) == 0 {
		return "", Setting{}
	}
	if found := cmp.Or(c.Which(setting.Value), c.Which(words[0])); found != "" {
		return path.Clean(found), setting
	}
	return "", setting
}

// findCompiler is CMake's search for a language's compiler: the hints and the C++ compiler's folder come first.
func (c *configure) findCompiler(name string, hints ...string) string {
	near := cmake.Query{Kind: cmake.Program, Names: []string{name}, Paths: append(hints, path.Dir(c.Get("CMAKE_CXX_COMPILER"))), NoDefaultPath: true}
	return cmp.Or(c.Find(near), c.Find(cmake.Query{Kind: cmake.Program, Names: []string{name}}))
}

// execute answers the commands that ROCm's package files run.
func (c *configure) execute(argv []string) (cmake.Output, bool) {
	program := c.Which(argv[0])
	name := path.Base(argv[0])
	if program == "" && argv[0] != "/usr/bin/c++" || name == "amdgpu-arch" || name == "offload-arch" { // there is no GPU at build time
		return cmake.Output{Status: 1}, true
	}
	if name == "hipconfig" && slices.Equal(argv[1:], []string{"--platform"}) {
		config, _ := tool.RunHipconfig(c.View, program)
		return cmake.Output{Stdout: config.Platform}, true
	}
	clang, isClang := tool.RunClang(view.New(c.System), program)
	if name == "hipcc" {
		config, _ := tool.RunHipconfig(c.View, path.Dir(c.Real(program))+"/hipconfig")
		clang, isClang = tool.RunClang(view.New(c.System), config.ClangPath+"/clang++")
	}
	switch {
	case isClang && slices.Contains(argv, "--version"):
		return cmake.Output{Stdout: "clang version " + clang.Version.String() + "\nInstalledDir: " + clang.InstalledDir()}, true
	case isClang && slices.Contains(argv, "-print-libgcc-file-name"):
		return cmake.Output{Stdout: clang.Builtins()}, true
	case name != "hipcc" && !isClang && slices.Contains(argv, "--rtlib=compiler-rt"):
		return cmake.Output{Stderr: "unrecognized command-line option", Status: 1}, true
	}
	return cmake.Output{}, false
}
