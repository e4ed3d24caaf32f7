package tool

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Nvcc is what one invocation of nvcc works with.
type Nvcc struct {
	Command

	Version version.Version
	Profile string // the nvcc.profile that it read, or ""

	Host        HostCompiler
	HostName    string // the host compiler that it tries to run
	HostMissing bool

	v    view.View
	vars view.Env // what the profile sets
}

var (
	profileLine = regexp.MustCompile(`^\s*(\w+)\s*(\+=|=\+|\?=|=)\s*(.*?)\s*$`)
	profileVar  = regexp.MustCompile(`\$\((\w+)\)`)
)

// RunNvcc models nvcc invoked as name. hostCompiler is the value of -ccbin, or "". It reports false if nvcc does not start.
func RunNvcc(v view.View, name, hostCompiler string) (Nvcc, bool) {
	command, runs := Follow(v, name)
	if !runs {
		return Nvcc{}, false
	}
	v = v.WithEnv(command.Env)
	facts, _ := v.Binary(command.Path)
	n := Nvcc{Command: command, Version: version.Find(facts.Version), v: v, vars: view.Env{}}
	here := command.Path[:strings.LastIndex(command.Path, "/")]
	if strings.HasSuffix(here, "/compilers/bin") && !v.Exists(here+"/nvcc.profile") {
		v.Doubt("%s is the HPC SDK's launcher, which picks a toolkit when it runs", command.Path)
	}
	n.readProfile(here)

	flags := slices.Concat(strings.Fields(v.Getenv("NVCC_PREPEND_FLAGS")), command.Args, []string{"-ccbin=" + hostCompiler}, strings.Fields(v.Getenv("NVCC_APPEND_FLAGS")))
	n.Args = flags
	fromEnv := ""
	if n.Version == nil || n.Version.AtLeast(12, 6) {
		fromEnv = v.Getenv("NVCC_CCBIN")
	}
	n.HostName = cmp.Or(LastOption(flags, "-ccbin", "--compiler-bindir"), fromEnv, "gcc")
	if v.IsDir(n.HostName) {
		n.HostName += "/gcc"
	}
	var works bool
	n.Host, works = IdentifyHost(n.child(), n.Which(n.HostName))
	n.HostMissing = !works
	return n, true
}

// LastOption returns the last value given to any of the options, as "-x=value" or as "-x value".
func LastOption(args []string, options ...string) string {
	last := ""
	for i, arg := range args {
		name, value, joined := strings.Cut(arg, "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if slices.Contains(options, name) && value != "" {
			last = value
		}
	}
	return last
}

// readProfile reads the nvcc.profile beside nvcc as it was invoked. A link to nvcc therefore has none.
func (n *Nvcc) readProfile(here string) {
	if !n.v.IsFile(here + "/nvcc.profile") {
		n.v.Note("%s has no nvcc.profile beside it", n.Path)
		return
	}
	n.Profile = here + "/nvcc.profile"
	builtIn := view.Env{"_HERE_": here, "_THERE_": here, "_SPACE_": " ", "_TARGET_SIZE_": "64", "_NVVM_BRANCH_": "nvvm", "_TARGET_DIR_": ""}
	for _, target := range n.v.Processor().CUDATargets {
		if n.v.IsDir(here + "/../targets/" + target) {
			builtIn["_TARGET_DIR_"], builtIn["_TARGET_SIZE_"] = "targets/"+target, ""
		}
	}
	get := func(name string) string {
		if value, ok := builtIn[name]; ok {
			return value
		}
		return n.child().Getenv(name)
	}
	steps := 0
	for line := range strings.Lines(n.v.Text(n.Profile)) {
		m := profileLine.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		name, old := m[1], get(m[1])
		if steps += 1 + strings.Count(line, "$"); steps > maxSteps || len(old) > maxValue {
			n.v.Doubt("%s is too large to follow", n.Profile)
			return
		}
		value := profileVar.ReplaceAllStringFunc(m[3], func(reference string) string {
			value := get(reference[2 : len(reference)-1])
			return value[:min(len(value), maxValue)]
		})
		switch m[2] {
		case "=":
			n.vars[name] = value
		case "+=":
			n.vars[name] = value + old
		case "=+":
			n.vars[name] = old + value
		case "?=":
			if old == "" {
				n.vars[name] = value
			}
		}
	}
}

func (n Nvcc) child() view.View { return n.v.WithEnv(n.vars) }

// Which finds a program on the PATH that nvcc gives to its steps.
func (n Nvcc) Which(name string) string { return n.child().Which(name) }

// Var is a setting of the profile, such as TOP.
func (n Nvcc) Var(name string) string { return n.vars[name] }

// Dirs lists the folders that follow a flag such as -I in a setting such as INCLUDES.
func (n Nvcc) Dirs(name, flag string) []string {
	var dirs []string
	for _, word := range quotedWord.FindAllString(n.vars[name], -1) {
		if dir := strings.TrimPrefix(strings.ReplaceAll(word, `"`, ""), flag); path.IsAbs(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

var quotedWord = regexp.MustCompile(`("[^"]*"|\S)+`)

// Cicc is the device compiler that nvcc runs, or "".
func (n Nvcc) Cicc() string {
	if n.Version != nil && !n.Version.AtLeast(12, 5) {
		return n.Which("cicc")
	}
	return n.v.Which(n.child().Getenv("CICC_PATH") + "/cicc")
}

// Header finds a header as nvcc's host compiler would, or returns "".
func (n Nvcc) Header(name string) string {
	return firstFile(n.v, name, n.Dirs("INCLUDES", "-I"), n.v.PathList("CPATH"), n.Dirs("SYSTEM_INCLUDES", "-isystem"),
		n.v.PathList("CPLUS_INCLUDE_PATH"), []string{"/usr/local/include", "/usr/include"})
}

// Library finds a library file as CMake's link step would, or returns "". CMake takes nvcc's folders, and drops their ".." as text.
func (n Nvcc) Library(name string) string {
	dirs := n.Dirs("LIBRARIES", "-L")
	for i, dir := range dirs {
		dirs[i] = path.Clean(dir)
	}
	return FindForLink(n.v, name, dirs)
}

// FindForLink finds a library file in dirs, or else where a compiler's link step looks unasked.
func FindForLink(v view.View, name string, dirs []string) string {
	return firstFile(v, name, dirs, v.PathList("LIBRARY_PATH"), SystemLibraryDirs(v), []string{"/usr/local/lib", "/usr/local/lib64", "/usr/lib"})
}

func firstFile(v view.View, name string, dirs ...[]string) string {
	for _, dir := range slices.Concat(dirs...) {
		if v.IsFile(dir + "/" + name) {
			return dir + "/" + name
		}
	}
	return ""
}

var (
	gccLimit   = regexp.MustCompile(`__GNUC__ > (\d+)`)
	clangLimit = regexp.MustCompile(`__clang_major__ >= ?(\d+)`)
)

// NewestHost is the newest major version of a compiler that a toolkit's host_config.h lets through, or 0 for any.
func NewestHost(hostConfig string, isClang bool) int {
	if m := clangLimit.FindStringSubmatch(hostConfig); isClang && m != nil {
		return version.Find(m[1]).Major() - 1
	}
	if m := gccLimit.FindStringSubmatch(hostConfig); !isClang && m != nil {
		return version.Find(m[1]).Major()
	}
	return 0
}

// AllowsAnyHost reports whether nvcc was told to skip its check of the host compiler.
func (n Nvcc) AllowsAnyHost() bool {
	flags := append(strings.Fields(n.v.Getenv("CUDAFLAGS")), n.Args...)
	return slices.ContainsFunc(flags, func(flag string) bool { return strings.HasSuffix(flag, "-allow-unsupported-compiler") })
}
