package consumer

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// cmakeHIPLanguage models enable_language(HIP), which compiles and links a program. CMake asks clang for the root.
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
	clang, isClang := tool.RunClang(c.View, compiler, strings.Fields(c.Getenv("HIPFLAGS")+" "+c.Get("CMAKE_HIP_FLAGS"))...)
	if compiler != "" && !isClang {
		c.Doubt("%s is not a clang that can be followed", compiler)
		return
	}
	c.answer.Clang = clang.Binary
	root, setting := c.Get("CMAKE_HIP_COMPILER_ROCM_ROOT"), c.cmakeSetting("CMAKE_HIP_COMPILER_ROCM_ROOT")
	if plain, _ := tool.RunClang(c.View, compiler); root == "" && isClang {
		search := plain.FindHIP()
		root, setting = strings.TrimSuffix(search.Root, "/"), c.envSetting(search.Steered)
	}
	if root == "" && hasConfig && c.Exists(config.ROCmPath) {
		root = config.ROCmPath
		c.Note("hipconfig --rocmpath: %s", root)
	}
	if root == "" {
		c.fail(Fault{Cause: NotFound, Subject: string(toolkit.HIPVersionFile), Setting: setting}, "Failed to find ROCm root directory")
		return
	}
	c.answer.Root = root
	identified := isClang && c.buildsHIP(clang)
	if dir := c.findHIPLang(root, setting, identified); dir != "" && isClang {
		c.buildWithHIPLang(compiler, dir, identified)
	}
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

// buildsHIP reports whether clang builds a HIP program unaided. If it does not, CMake goes on without knowing the multiarch folder.
func (c *configure) buildsHIP(clang tool.Clang) bool {
	trial := &run{View: view.New(c.System), inventory: c.inventory}
	clang, _ = tool.RunClang(trial.View, clang.Invoked, clang.Args...)
	trial.buildHIP(clang, true)
	return !trial.failed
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
	c.fail(Fault{Cause: HIPLangElsewhere, Subject: root, Setting: setting}, "The ROCm root directory %s does not contain the HIP runtime CMake package", root)
	return ""
}

// buildWithHIPLang loads the package twice, as CMake does: in the project, and in the test project that it compiles.
// That one has no C++ compiler to learn the multiarch folder from, and none of the user's -D options.
func (c *configure) buildWithHIPLang(compiler, dir string, identified bool) {
	usage := c.loadHIPLang(c.Project, compiler, dir)
	if !c.failed {
		test := cmake.NewProject(c.View, c.Install, nil)
		test.Run = c.execute
		if c.Version.AtLeast(3, 27) && identified {
			c.enableMultiarch(test)
		}
		usage = c.loadHIPLang(test, compiler, dir)
	}
	if usage.Unlinkable != nil {
		c.report(usage.Unlinkable, c.fail)
	}
	if c.failed {
		return
	}
	c.use(usage.Files...)
	clang, _ := tool.RunClang(c.View, compiler, slices.Concat(strings.Fields(c.Getenv("HIPFLAGS")+" "+c.Get("CMAKE_HIP_FLAGS")), usage.CompileOptions)...)
	c.buildHIP(clang, slices.Contains(usage.LinkOptions, "--hip-link"))
	if slices.Contains(usage.LinkOptions, "--rtlib=compiler-rt") && !c.Exists(clang.Builtins()) {
		c.fail(Fault{Cause: ToolMissing, Subject: "compiler-rt", Path: clang.Binary}, "cannot find %s", clang.Builtins())
	}
}

func (c *configure) loadHIPLang(project *cmake.Project, compiler, dir string) cmake.Usage {
	project.Set("CMAKE_HIP_COMPILER", compiler)
	project.Set("hip-lang_DIR", dir)
	_, err := project.FindPackage(cmake.Request{Name: "hip-lang", NoDefaultPath: true})
	if failure, ok := errors.AsType[*cmake.Failure](err); ok && failure.Kind == cmake.PackageNotFound && !c.Version.AtLeast(3, 25) {
		c.report(err, c.failLater) // these versions go on without the runtime, and no kernel links
		return cmake.Usage{}
	}
	var usage cmake.Usage
	if target := project.Get("_CMAKE_HIP_DEVICE_RUNTIME_TARGET"); err == nil && target != "" {
		usage, err = project.Generate(target, "HIP")
	}
	c.report(err, c.fail)
	return usage
}

// buildHIP checks what clang needs to turn a HIP file into a program.
func (r *run) buildHIP(clang tool.Clang, linksRuntime bool) {
	before := len(r.answer.Faults)
	root := r.findHIP(clang)
	r.findDeviceLibs(clang)
	if slices.ContainsFunc(r.answer.Faults[before:], func(f Fault) bool { return f.Cause == DeviceLibsUnfit }) {
		r.failed = true
	}
	if gcc, chosen := clang.GCC(); chosen && !gcc.Headers {
		r.fail(Fault{Cause: GCCWithoutHeaders, Subject: gcc.Dir, Path: clang.Binary}, "'cmath' file not found: clang takes %s, which has no C++ headers", gcc.Dir)
	}
	loader := tool.NewLoader(r.View)
	for _, name := range []string{"lld", "clang-offload-bundler"} {
		if program := clang.Program(name); program == "" {
			r.fail(Fault{Cause: ToolMissing, Subject: name, Path: clang.Binary}, "clang cannot run %s", name)
		} else {
			r.checkLoads(loader, program)
		}
	}
	if root == "" || !linksRuntime {
		return
	}
	if runtime := tool.FindForLink(r.View, "libamdhip64.so", []string{path.Join(root, "lib")}); runtime == "" {
		r.fail(Fault{Cause: PartLacking, Subject: string(toolkit.HIPRuntime), Path: root}, "cannot find -lamdhip64")
	} else {
		r.checkLoads(loader, runtime)
	}
}
