package cmake

import (
	"path"
	"slices"
	"strings"
)

// Kind is which of CMake's find commands a [Query] is.
type Kind int

// The find commands.
const (
	Program Kind = iota
	Library
	File
	Package
)

// Query is one call of a find command.
type Query struct {
	Kind          Kind
	Names         []string
	Hints, Paths  []string
	Suffixes      []string
	NoDefaultPath bool
}

var kindSettings = [...]struct {
	variable, envExtra string
	subdirs            []string
}{
	Program: {"CMAKE_PROGRAM_PATH", "", []string{"bin", "sbin"}},
	Library: {"CMAKE_LIBRARY_PATH", "LIB", []string{"lib"}},
	File:    {"CMAKE_INCLUDE_PATH", "INCLUDE", []string{"include"}},
}

// Within makes what follows part of find_package(name), so that name_ROOT counts. Calling the result ends that.
func (p *Project) Within(name string) (leave func()) {
	p.packages = append(p.packages, name)
	return func() { p.packages = p.packages[:len(p.packages)-1] }
}

// Find returns the first file that a query finds, or "".
func (p *Project) Find(q Query) string {
	dirs := p.searchDirs(q)
	if q.Kind == Library && p.usesLib64() {
		dirs = p.withLib64(dirs)
	}
	for _, name := range q.Names {
		for _, dir := range dirs {
			p.steps++
			for _, file := range fileNames(q.Kind, name) {
				candidate := path.Join(dir, file)
				if q.Kind == Program && p.v.IsProgram(candidate) || q.Kind == Library && p.v.IsFile(candidate) || q.Kind == File && p.v.Exists(candidate) {
					return candidate
				}
			}
		}
	}
	return ""
}

func fileNames(kind Kind, name string) []string {
	if kind != Library || strings.HasSuffix(name, ".a") || strings.Contains(name, ".so") {
		return []string{name}
	}
	return []string{"lib" + name + ".so", "lib" + name + ".a"}
}

// EnvPaths splits an environment variable as the ENV keyword of a find command does.
func (p *Project) EnvPaths(name string) []string {
	return p.v.WithEnv(p.env).PathList(name)
}

// searchDirs lists the folders of a query in CMake's order. For a package they are the prefixes.
func (p *Project) searchDirs(q Query) []string {
	dirs := slices.Concat(q.Hints, q.Paths)
	if !q.NoDefaultPath {
		dirs = slices.Concat(p.userDirs(q), q.Hints, p.systemDirs(q.Kind), q.Paths)
	}
	var all []string
	seen := map[string]bool{}
	for _, dir := range dirs {
		if dir = path.Clean(dir); !path.IsAbs(dir) || seen[dir] {
			continue
		}
		seen[dir] = true
		for _, suffix := range q.Suffixes {
			all = append(all, path.Join(dir, suffix))
		}
		all = append(all, dir)
	}
	return all
}

func (p *Project) userDirs(q Query) []string {
	var roots []string
	for _, name := range slices.Backward(p.packages) {
		roots = slices.Concat(roots, SplitList(p.Get(name+"_ROOT")), p.EnvPaths(name+"_ROOT"))
	}
	if q.Kind == Package {
		return slices.Concat(roots, SplitList(p.Get("CMAKE_PREFIX_PATH")), p.EnvPaths(q.Names[0]+"_DIR"), p.EnvPaths("CMAKE_PREFIX_PATH"))
	}
	variable := kindSettings[q.Kind].variable
	return slices.Concat(
		p.underPrefixes(q.Kind, roots),
		p.underPrefixes(q.Kind, SplitList(p.Get("CMAKE_PREFIX_PATH"))), SplitList(p.Get(variable)),
		p.underPrefixes(q.Kind, p.EnvPaths("CMAKE_PREFIX_PATH")), p.EnvPaths(variable),
	)
}

func (p *Project) systemDirs(kind Kind) []string {
	prefixes := []string{"/usr/local", "/usr", "/", p.Prefix, p.Get("CMAKE_INSTALL_PREFIX"), "/usr/X11R6", "/usr/pkg", "/opt"}
	onPath := p.EnvPaths("PATH")
	if kind == Package {
		for i, dir := range onPath {
			if dir = path.Clean(dir); path.Base(dir) == "bin" || path.Base(dir) == "sbin" {
				onPath[i] = path.Dir(dir)
			}
		}
		return append(onPath, prefixes...)
	}
	if extra := kindSettings[kind].envExtra; extra != "" {
		onPath = append(p.EnvPaths(extra), onPath...)
	}
	return append(onPath, p.underPrefixes(kind, prefixes)...)
}

func (p *Project) underPrefixes(kind Kind, prefixes []string) []string {
	var dirs []string
	architecture := p.Get("CMAKE_LIBRARY_ARCHITECTURE")
	for _, prefix := range prefixes {
		if prefix == "" {
			continue
		}
		for _, subdir := range kindSettings[kind].subdirs {
			if architecture != "" && kind != Program {
				dirs = append(dirs, path.Join(prefix, subdir, architecture))
			}
			dirs = append(dirs, path.Join(prefix, subdir))
		}
		if prefix != "/" {
			dirs = append(dirs, prefix)
		}
	}
	return dirs
}

// usesLib64 is false on Debian and Arch, where CMake takes lib64 for a mere alias.
func (p *Project) usesLib64() bool {
	return !p.v.Exists("/etc/debian_version") && !p.v.Exists("/etc/arch-release")
}

func (p *Project) withLib64(dirs []string) []string {
	var all []string
	for _, dir := range dirs {
		if wide := strings.Replace(dir+"/", "/lib/", "/lib64/", 1); wide != dir+"/" && !p.v.Same(wide, dir) {
			all = append(all, wide)
		}
		all = append(all, dir)
	}
	return all
}
