package tool

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// ClangInstall is one clang binary with its resource folder.
type ClangInstall struct {
	Binary      string // free of links
	ResourceDir string
	Version     version.Version
}

var clangBinary = regexp.MustCompile(`/bin/clang(\+\+)?(-\d+(\.\d+)*)?$`)

// ClangAt recognises the clang at a link-free path by its resource folder.
func ClangAt(v view.View, binary string) (ClangInstall, bool) {
	if !clangBinary.MatchString(binary) {
		return ClangInstall{}, false
	}
	install := ClangInstall{Binary: binary}
	wanted := version.Find(versionSuffix.FindString(binary))
	for _, lib := range []string{"lib", "lib64"} {
		for _, name := range v.Match(install.Prefix()+"/"+lib+"/clang", "[0-9]*") {
			dir := path.Join(install.Prefix(), lib, "clang", name)
			have := version.Find(name)
			// From 16 on the folder is named for the major version alone; a longer name beside it is an alias.
			better := install.Version == nil || have.Major() > install.Version.Major() ||
				have.Major() == install.Version.Major() && (len(have) == 1) == have.AtLeast(16)
			if have.Within(wanted) && better && v.IsDir(dir+"/include") {
				install.ResourceDir, install.Version = dir, have
			}
		}
	}
	return install, install.Version != nil
}

// Dir is the folder of the binary.
func (c ClangInstall) Dir() string { return path.Dir(c.Binary) }

// Prefix is the folder above that.
func (c ClangInstall) Prefix() string { return path.Dir(c.Dir()) }

// Clang is one invocation of the clang driver.
type Clang struct {
	ClangInstall

	Invoked string   // the name that the binary was started by
	Args    []string // from configuration files and wrappers
	Configs []string // the configuration files that it read

	v view.View
}

// RunClang models clang invoked as name, with more arguments. It reports false if that does not start a clang.
func RunClang(v view.View, name string, args ...string) (Clang, bool) {
	command, runs := Follow(v, name)
	if !runs {
		return Clang{}, false
	}
	if binary := v.Real(command.Path); path.Base(binary) == "amdllvm" { // AMD's launcher for the clang beside it
		command.Path = path.Dir(binary) + "/" + strings.TrimPrefix(path.Base(command.Path), "amd")
	}
	install, ok := ClangAt(v, v.Real(command.Path))
	if !ok {
		return Clang{}, false
	}
	c := Clang{ClangInstall: install, Invoked: command.Path, v: v.WithEnv(command.Env)}
	c.configure(slices.Concat(command.Args, args))
	return c, true
}

// AssumeClang is the clang that a distribution's package of that version would install.
func AssumeClang(v view.View, release version.Version) Clang {
	major := release.Cut(1).String()
	prefix := "/usr/lib/llvm-" + major
	install := ClangInstall{Binary: prefix + "/bin/clang", ResourceDir: prefix + "/lib/clang/" + major, Version: release}
	return Clang{ClangInstall: install, Invoked: "/usr/bin/clang-" + major, v: v}
}

// ReadsDefaultConfig reports whether this release loads clang.cfg and its like unasked.
func (c ClangInstall) ReadsDefaultConfig() bool { return c.Version.AtLeast(16) }

func (c *Clang) configure(args []string) {
	if c.ReadsDefaultConfig() && c.v.Getenv("CLANG_NO_DEFAULT_CONFIG") == "" && !slices.Contains(args, "--no-default-config") {
		for _, file := range c.defaultConfigs() {
			c.readConfig(file, maxWrappers)
		}
	}
	if file := LastOption(args, "--config"); file != "" {
		if !path.IsAbs(file) {
			file = c.Dir() + "/" + file
		}
		c.readConfig(file, maxWrappers)
	}
	c.Args = append(c.Args, args...)
}

func (c *Clang) defaultConfigs() []string {
	mode := "clang"
	if strings.Contains(path.Base(c.Invoked), "++") {
		mode = "clang++"
	}
	dirs := []string{c.Dir()}
	if c.v.Exists("/etc/redhat-release") && view.Under(c.Binary, "/usr") { // Red Hat builds in a system folder
		dirs = []string{"/etc/clang", c.Dir()}
	}
	if !slices.ContainsFunc(dirs, func(dir string) bool { return len(c.v.Match(dir, "*.cfg")) > 0 }) {
		return nil
	}
	triple := c.Triple()
	if whole := firstFile(c.v, triple+"-"+mode+".cfg", dirs); whole != "" {
		return []string{whole}
	}
	return slices.DeleteFunc([]string{firstFile(c.v, mode+".cfg", dirs), firstFile(c.v, triple+".cfg", dirs)}, func(file string) bool { return file == "" })
}

func (c *Clang) readConfig(file string, depth int) {
	if depth == 0 || len(c.Args) > maxSteps {
		c.v.Doubt("%s includes too much to follow", file)
		return
	}
	c.Configs = append(c.Configs, file)
	text := strings.NewReplacer("\\\r\n", "", "\\\n", "", "<CFGDIR>", path.Dir(file)).Replace(c.v.Text(file))
	for line := range strings.Lines(text) {
		if strings.HasPrefix(strings.TrimSpace(line), "#") {
			continue
		}
		for _, word := range configWord.FindAllString(line, -1) {
			word = configQuoting.ReplaceAllString(word, "$1")
			if included, ok := strings.CutPrefix(word, "@"); !ok {
				c.Args = append(c.Args, word)
			} else if len(c.Configs) < maxSteps {
				c.readConfig(path.Join(path.Dir(file), strings.TrimPrefix(included, path.Dir(file))), depth-1)
			}
		}
	}
}

var (
	configWord    = regexp.MustCompile(`(\\.|"(\\.|[^"\\])*"|'[^']*'|\S)+`)
	configQuoting = regexp.MustCompile(`\\(.)|["']`)
	tripleDefine  = regexp.MustCompile(`LLVM_DEFAULT_TARGET_TRIPLE "(.+)"`)
)

// Triple is clang's default target: from LLVM's headers if they are there, else the one that such a build usually has.
func (c Clang) Triple() string {
	if m := tripleDefine.FindStringSubmatch(c.v.Text(c.Prefix() + "/include/llvm/Config/llvm-config.h")); m != nil {
		return m[1]
	}
	machine := c.v.Processor().Machine
	switch {
	case strings.HasPrefix(c.Binary, "/usr/lib/llvm-") && machine == "x86_64":
		return machine + "-pc-linux-gnu"
	case c.v.IsDir(c.Prefix() + "/conda-meta"):
		return machine + "-conda-linux-gnu"
	case c.v.Exists("/etc/redhat-release") && view.Under(c.Binary, "/usr"):
		return machine + "-redhat-linux-gnu"
	}
	return machine + "-unknown-linux-gnu"
}

// InstalledDir is the folder that clang takes for its own. Before 19 that is the one it was invoked from.
func (c Clang) InstalledDir() string {
	if c.Version.AtLeast(19) {
		return c.Dir()
	}
	return c.Invoked[:strings.LastIndex(c.Invoked, "/")]
}

// Program finds a tool that the driver runs, or returns "".
func (c Clang) Program(name string) string {
	for _, dir := range []string{c.InstalledDir(), c.Dir()} {
		if c.v.IsProgram(dir + "/" + name) {
			return dir + "/" + name
		}
	}
	return c.v.Which(name)
}

// Builtins is the compiler-rt library that -print-libgcc-file-name names. It need not exist.
func (c Clang) Builtins() string {
	perTarget := c.ResourceDir + "/lib/" + c.Triple() + "/libclang_rt.builtins.a"
	flat := c.ResourceDir + "/lib/linux/libclang_rt.builtins-" + c.v.Processor().Machine + ".a"
	if c.v.Exists(perTarget) || !c.v.Exists(flat) && c.Version.AtLeast(19) {
		return perTarget
	}
	return flat
}

// GCC is the GCC install whose C++ library clang uses. It reports false where there is none or options choose it.
func (c Clang) GCC() (GCCInstall, bool) {
	installs := GCCInstalls(c.v)
	if len(installs) == 0 || LastOption(c.Args, "--gcc-install-dir", "--gcc-toolchain", "-stdlib", "--sysroot") != "" ||
		c.Prefix() != "/usr" && c.v.IsDir(c.Prefix()+"/lib/gcc") {
		return GCCInstall{}, false
	}
	return installs[0], true
}

// Search is the outcome of one of the driver's searches.
type Search struct {
	Root string // what it settled on; "" if nothing

	// Steered names the variable or option that replaced the usual list, if one did.
	Steered string
	// Rejected is the likeliest candidate that was turned down, and Lacks what it lacked.
	Rejected, Lacks string
	// Versioned is set where clang read a HIP version, without which it leaves out its wrapper headers.
	Versioned bool
}
