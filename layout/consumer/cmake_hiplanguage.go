package consumer

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// cmakeHIPLanguage models enable_language(HIP). CMake identifies the compiler by building a whole program with it.
// If that fails it says nothing, and goes on without asking clang for the root and, from 3.28, without the HIP runtime.
func cmakeHIPLanguage(c *configure) {
	if !c.Version.AtLeast(3, 21, 3) {
		c.fail(Fault{Cause: Unsupported}, "HIP as a language needs CMake 3.21.3, and this is %s", c.answer.Version)
		return
	}
	config, hasConfig := c.hipconfig()
	if c.Version.AtLeast(3, 28) && cmp.Or(c.Get("CMAKE_HIP_PLATFORM"), config.Platform) == "nvidia" {
		c.Doubt("hipconfig reports the nvidia platform, and HIP with nvcc is not modelled")
		return
	}
	compiler, proceed := c.findHIPCompiler(config)
	if !proceed {
		return
	}
	identified := false
	if compiler != "" {
		clang, isClang := c.hipClang(compiler)
		if !isClang {
			c.Doubt("%s is not a clang that can be followed", compiler)
			return
		}
		c.answer.Clang = clang.Binary
		identified = c.passing(func() { c.buildHIP(clang, []tool.Arch{clang.DefaultAMDArch()}) })
	}
	root, setting := c.Get("CMAKE_HIP_COMPILER_ROCM_ROOT"), c.cmakeSetting("CMAKE_HIP_COMPILER_ROCM_ROOT")
	if plain, _ := tool.RunClang(view.New(c.System), compiler); root == "" && identified {
		search := plain.FindHIP()
		root, setting = strings.TrimSuffix(search.Root, "/"), c.envSetting(search.Steered)
	}
	if root == "" && hasConfig && c.Exists(config.ROCmPath) {
		root = strings.TrimSuffix(config.ROCmPath, "/")
		c.Note("hipconfig --rocmpath: %s", root)
	}
	if root == "" && compiler == "" {
		c.Note("Failed to find ROCm root directory")
		return
	}
	if root == "" {
		c.failAfterFirstCause(Fault{Cause: NotFound, Subject: string(toolkit.HIPVersionFile), Setting: setting}, "Failed to find ROCm root directory")
		return
	}
	c.answer.Root = root
	if dir := c.findHIPLang(root, setting, identified); dir != "" && compiler != "" {
		c.testHIPCompiler(compiler, dir, identified)
	}
}

// passing runs checks whose faults CMake passes over, and reports whether there was none that stops a build.
func (c *configure) passing(checks func()) bool {
	before := c.failed
	c.failed = false
	checks()
	passed := !c.failed
	c.failed = before
	return passed
}

// failAfterFirstCause fails, and leaves the blame with the compiler's own fault where that came first.
func (c *configure) failAfterFirstCause(fault Fault, format string, args ...any) {
	if c.answer.Clang == "" || len(c.answer.Faults) == 0 {
		c.fail(fault, format, args...)
		return
	}
	c.failed = true
	c.Note(format, args...)
}

func (c *configure) hipClang(compiler string, options ...string) (tool.Clang, bool) {
	return tool.RunClang(c.View, compiler, slices.Concat(strings.Fields(c.Getenv("HIPFLAGS")+" "+c.Get("CMAKE_HIP_FLAGS")), options)...)
}

func (c *configure) findHIPCompiler(config tool.Hipconfig) (compiler string, proceed bool) {
	compiler, setting := c.chosenCompiler("CMAKE_HIP_COMPILER", "HIPCXX")
	switch {
	case strings.Contains(setting.Value, "hipcc"):
		c.fail(Fault{Cause: NoHIPCompiler, Setting: setting}, "%s names the hipcc wrapper, which CMake does not support", setting)
		return "", false
	case setting.Origin != 0 && compiler == "":
		c.fail(Fault{Cause: NoHIPCompiler, Setting: setting}, "Could not find compiler set in %s", setting)
		return "", false
	case setting.Origin == 0:
		compiler = c.findCompiler("clang++", config.ClangPath)
	}
	if compiler == "" {
		c.fail(Fault{Cause: NoHIPCompiler}, "No CMAKE_HIP_COMPILER could be found")
	} else {
		c.Note("the compiler is %s", compiler)
	}
	return compiler, true
}

func (c *configure) findHIPLang(root string, setting Setting, identified bool) string {
	libs := []string{"lib"}
	if c.Version.AtLeast(3, 27) {
		libs = append(libs, "lib64")
	}
	if triplet := c.Get("CMAKE_LIBRARY_ARCHITECTURE"); triplet != "" && c.Version.AtLeast(3, 27) && (identified || c.Version.AtLeast(4, 4)) {
		libs = append(libs, "lib/"+triplet)
	}
	for _, lib := range libs {
		if dir := root + "/" + lib + "/cmake/hip-lang"; c.Exists(dir + "/hip-lang-config.cmake") {
			return dir
		}
	}
	const message = "The ROCm root directory %s does not contain the HIP runtime CMake package"
	if fault := (Fault{Cause: HIPLangElsewhere, Subject: root, Setting: setting}); c.Version.AtLeast(3, 27) {
		c.failAfterFirstCause(fault, message, root)
	} else {
		c.fail(fault, message, root)
	}
	return ""
}

// testHIPCompiler loads the package twice, as CMake does: in the project, and in the test project that it builds.
// That one has no C++ compiler to learn the multiarch folder from, and none of the user's -D options.
func (c *configure) testHIPCompiler(compiler, dir string, identified bool) {
	usage := c.loadHIPLang(c.Project, compiler, dir, identified)
	if !c.failed {
		test := cmake.NewProject(c.View, c.Install, nil)
		test.Run = c.execute
		if c.Version.AtLeast(3, 27) && identified {
			c.enableMultiarch(test)
		}
		usage = c.loadHIPLang(test, compiler, dir, identified)
		if identified && !c.Version.AtLeast(3, 28) {
			c.checkSystemInclude(test, usage, compiler, dir)
		}
	}
	if usage.Unlinkable != nil {
		c.report(usage.Unlinkable, c.fail)
	}
	if c.failed {
		return
	}
	c.answer.Uses = nil // the runtime that is linked tells most
	c.use(usage.Files...)
	clang, _ := c.hipClang(compiler, usage.CompileOptions...)
	root := c.compileHIPForHost(clang)
	// The test is for the host alone, except that newer releases do not say so to a compiler that they do not know.
	if forDevice := func() { c.compileHIPForDevice(clang, AMDArchs(c.settings.Archs)) }; identified || !c.Version.AtLeast(3, 28) {
		c.passing(forDevice)
	} else {
		forDevice()
	}
	c.checkHIPHeaders(clang, root, usage.Includes)
	if slices.Contains(usage.LinkOptions, "--hip-link") || len(usage.Files) > 0 {
		c.linkHIP(root)
	}
	if slices.Contains(usage.LinkOptions, "--rtlib=compiler-rt") && !c.Exists(clang.Builtins()) {
		c.fail(Fault{Cause: ToolMissing, Subject: "compiler-rt", Path: clang.Binary}, "cannot find %s", clang.Builtins())
	}
}

// checkSystemInclude fails where /usr/include is named before CMake has learnt that the compiler has it already.
// It then comes ahead of the C++ headers, whose #include_next no longer reaches it.
func (c *configure) checkSystemInclude(test *cmake.Project, usage cmake.Usage, compiler, dir string) {
	clang, _ := tool.RunClang(view.New(c.System), compiler)
	named := slices.ContainsFunc(usage.Includes, func(include string) bool { return c.Same(include, "/usr/include") })
	if named && !slices.Contains(cmake.SplitList(test.Get(cmake.HIPImplicitIncludes)), "/usr/include") && clang.FindHIP().Versioned {
		c.fail(Fault{Cause: PackageBroken, Path: dir + "/hip-lang-config.cmake"}, "'math.h' file not found, since the package puts /usr/include first")
	}
}

func (c *configure) loadHIPLang(project *cmake.Project, compiler, dir string, identified bool) cmake.Usage {
	project.Set("CMAKE_HIP_COMPILER", compiler)
	project.Set("hip-lang_DIR", dir)
	_, err := project.FindPackage(cmake.Request{Name: "hip-lang", NoDefaultPath: true})
	if failure, ok := errors.AsType[*cmake.Failure](err); ok && failure.Kind == cmake.PackageNotFound && !c.Version.AtLeast(3, 25) {
		c.report(err, c.failLater) // these versions go on without the runtime, and no kernel links
		return cmake.Usage{}
	}
	var usage cmake.Usage
	if target := project.Get("_CMAKE_HIP_DEVICE_RUNTIME_TARGET"); err == nil && target != "" && (identified || !c.Version.AtLeast(3, 28)) {
		usage, err = project.Generate(target, "HIP")
	}
	c.report(err, c.fail)
	return usage
}
