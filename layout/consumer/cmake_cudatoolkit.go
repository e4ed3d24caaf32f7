package consumer

import (
	"cmp"
	"path"
	"regexp"
	"slices"

	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
)

// cmakeCUDAToolkit models find_package(CUDAToolkit). The first step that yields a root wins, whatever fails later.
func cmakeCUDAToolkit(c *configure) {
	defer c.Within("CUDAToolkit")()
	nvcc, binDir, guessed := c.locateCUDAToolkit()
	if nvcc == "" && binDir == "" {
		return
	}
	var includes, libraries []string
	var probed tool.Nvcc
	if binDir == "" {
		binDir = path.Dir(nvcc)
		var prints bool
		if probed, prints = c.probeNvcc(nvcc, c.toolkitHostCompiler()); prints && probed.Var("TOP") != "" {
			binDir = path.Join(probed.Var("TOP"), "bin")
		}
		// From 4.2 the guess is made in a function, which keeps to itself what nvcc printed.
		if prints && c.Version.AtLeast(3, 28) && (!guessed || !c.Version.AtLeast(4, 2)) {
			includes, libraries = probed.Dirs("INCLUDES", "-I"), probed.Dirs("LIBRARIES", "-L")
		}
	}
	root := path.Dir(binDir)
	target := root
	if nvcc == "" && c.Version.AtLeast(4, 2) {
		for _, name := range c.Processor().CUDATargets {
			target = cmp.Or(c.First(root+"/targets/"+name), target)
		}
	}
	c.answer.Root = root
	c.use(probed.Path)
	if len(includes) == 0 && !c.Exists(target+"/include/cuda_runtime.h") {
		c.failWithin(probed, root, toolkit.CUDAHeaders, "Unable to find cuda_runtime.h in %s/include", target)
	}
	c.use(append(includes, target+"/include")[0] + "/cuda_runtime.h")
	cudart := c.findCudart(root, target, libraries)
	if cudart == "" {
		c.failWithin(probed, root, toolkit.Cudart, "Unable to find cudart library under %s", root)
		return
	}
	c.Note("cudart is %s", cudart)
	c.use(cudart)
}

// locateCUDAToolkit returns the nvcc that will be asked for the root, or the bin folder where that is already settled.
func (c *configure) locateCUDAToolkit() (nvcc, binDir string, guessed bool) {
	preset := c.Get("CUDAToolkit_NVCC_EXECUTABLE")
	if !cmake.IsTrue(preset) {
		preset = ""
	}
	if binDir = c.Get("CUDAToolkit_BIN_DIR"); cmake.IsTrue(binDir) {
		c.Note("%s is taken as given", c.cmakeSetting("CUDAToolkit_BIN_DIR"))
		return preset, path.Clean(binDir), false
	}
	if c.Exists(preset) {
		return preset, "", false
	}
	for _, step := range c.cudaToolkitSteps() {
		if nvcc = c.Find(cmake.Query{Kind: cmake.Program, Names: []string{"nvcc"}, Paths: step.paths, Suffixes: step.suffixes, NoDefaultPath: !step.everywhere}); nvcc != "" {
			c.Note("%s: %s", step.label, nvcc)
			return nvcc, "", step.guess
		}
		if step.sentinel {
			names := []string{"version.txt"}
			if c.Version.AtLeast(3, 26, 4) {
				names = append(names, "version.json")
			}
			if file := c.Find(cmake.Query{Kind: cmake.File, Names: names, Paths: step.paths, NoDefaultPath: true}); file != "" {
				c.Note("%s: no nvcc, but %s", step.label, file)
				return "", path.Join(path.Dir(file), "bin"), step.guess
			}
		}
		c.Note("%s: no nvcc", step.label)
		if step.final.Origin != 0 {
			c.fail(Fault{Cause: NotFound, Subject: string(toolkit.Nvcc), Setting: step.final}, "Could not find nvcc executable in path specified by %s", step.final)
			return "", "", false
		}
	}
	c.fail(Fault{Cause: NotFound, Subject: string(toolkit.Nvcc)}, "Could not find nvcc, please set CUDAToolkit_ROOT")
	return "", "", false
}

// searchStep is one attempt at finding the toolkit.
type searchStep struct {
	label      string
	paths      []string
	suffixes   []string
	everywhere bool    // CMake's general search comes first
	sentinel   bool    // a version file will do where there is no nvcc
	guess      bool    // the usual places, tried last
	final      Setting // if set, a miss ends the search
}

func (c *configure) cudaToolkitSteps() []searchStep {
	const general = "prefixes and PATH"
	bin := []string{"bin"}
	variable, env := c.cmakeSetting("CUDAToolkit_ROOT"), c.envSetting("CUDAToolkit_ROOT")
	modern := c.Version.AtLeast(4, 2)
	var steps []searchStep
	if compiler := c.First(c.Get("CMAKE_CUDA_COMPILER"), c.Getenv("CUDACXX")); compiler != "" && c.Version.AtLeast(3, 30) {
		steps = append(steps, searchStep{label: "beside " + compiler, paths: []string{path.Dir(compiler)}})
	}
	if c.Version.AtLeast(3, 30) && !modern {
		steps = append(steps, searchStep{label: general, everywhere: true})
	}
	for _, root := range []Setting{variable, env} {
		step := searchStep{label: root.String(), paths: cmake.SplitList(root.Value), suffixes: bin, sentinel: true}
		if modern && root.Origin != 0 {
			step.final = root
			steps = append(steps, step)
		} else if root.Origin != FromEnv && cmake.IsTrue(root.Value) {
			steps = append(steps, step)
		}
	}
	return append(steps,
		searchStep{label: general + ", then CUDA_PATH", paths: c.EnvPaths("CUDA_PATH"), suffixes: bin, everywhere: true, final: cmp.Or(variable, env)},
		searchStep{label: "/usr/local/cuda and /usr/local/cuda-X.Y", paths: c.usualCUDARoots(), suffixes: bin, sentinel: true, guess: true},
	)
}

// cudaSuffix takes only one digit after the dot, as CMake does: cuda-12.10 and cuda-12.4.1 are never searched.
var cudaSuffix = regexp.MustCompile(`\d\d?\.\d$`)

func (c *configure) usualCUDARoots() []string {
	var roots []string
	for _, dir := range c.Glob("/usr/local/cuda-*") {
		if suffix := cudaSuffix.FindString(dir); suffix != "" && c.IsDir(dir) {
			roots = append(roots, "/usr/local/cuda-"+suffix)
		}
	}
	slices.SortFunc(roots, func(a, b string) int { return version.Find(b).Compare(version.Find(a)) })
	return append([]string{"/usr/local/cuda"}, roots...)
}

func (c *configure) toolkitHostCompiler() string {
	if !c.Version.AtLeast(4, 2) {
		return ""
	}
	return c.cudaHostCompiler("CUDAToolkit_CUDA_HOST_COMPILER")
}

// cudaHostCompiler is what CMake hands to nvcc as -ccbin. The environment beats the variable.
func (c *configure) cudaHostCompiler(variable string) string {
	if c.Getenv("CUDAHOSTCXX") != "" {
		variable = ""
	}
	compiler, setting := c.chosenCompiler(variable, "CUDAHOSTCXX")
	if compiler == "" && setting.Origin != 0 {
		c.fail(Fault{Cause: NoHostCompiler, Subject: setting.Value, Setting: setting}, "Could not find compiler set in %s", setting)
	}
	return compiler
}

// probeNvcc models "nvcc -v". It reports whether nvcc gets as far as printing its settings.
func (c *configure) probeNvcc(name, hostCompiler string) (tool.Nvcc, bool) {
	nvcc, runs := tool.RunNvcc(c.View, name, hostCompiler)
	if runs && nvcc.HostMissing && !c.assumesHostCompiler(nvcc) {
		c.Note("%s cannot run %s, so it prints no root", name, nvcc.HostName)
		return nvcc, false
	}
	return nvcc, runs
}

func (c *configure) assumesHostCompiler(nvcc tool.Nvcc) bool {
	return c.cxx == "" && nvcc.HostName == "gcc"
}

func (c *configure) findCudart(root, target string, libraries []string) string {
	if preset := c.Get("CUDA_CUDART"); cmake.IsTrue(preset) {
		return preset
	}
	query := cmake.Query{Kind: cmake.Library, Names: []string{"cudart"}, Paths: libraries, Suffixes: []string{"lib64"}}
	if c.Version.AtLeast(4, 2) {
		query.Paths = append(query.Paths, target)
		if target != root {
			query.Paths = append(query.Paths, target+"/lib")
		}
	} else {
		prefixes := c.Get("CMAKE_PREFIX_PATH")
		defer c.Set("CMAKE_PREFIX_PATH", prefixes)
		c.Set("CMAKE_PREFIX_PATH", prefixes+";"+root)
	}
	if found := c.Find(query); found != "" {
		return found
	}
	if query.Suffixes = []string{"lib64/stubs"}; c.Version.AtLeast(3, 28) {
		query.Suffixes = append(query.Suffixes, "lib/stubs", "stubs")
	}
	return c.Find(query)
}

// failWithin records that a root lacks a part, or, where nvcc could not have given the right root, that first cause.
func (c *configure) failWithin(nvcc tool.Nvcc, root string, part toolkit.Part, format string, args ...any) {
	fault := Fault{Cause: PartLacking, Subject: string(part), Path: root}
	if nvcc.Path != "" && nvcc.Profile == "" {
		fault = Fault{Cause: NvccMisplaced, Subject: nvcc.Path, Path: root}
	} else if nvcc.HostMissing && !c.assumesHostCompiler(nvcc) {
		fault = Fault{Cause: NoHostCompiler, Subject: nvcc.HostName}
	}
	for _, name := range []string{"CUDAToolkit_BIN_DIR", "CUDA_TOOLKIT_ROOT_DIR"} {
		if setting := c.cmakeSetting(name); nvcc.Path == "" && (setting.Value == root || path.Dir(setting.Value) == root) {
			fault.Setting = setting
		}
	}
	c.fail(fault, format, args...)
}
