package cmake

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/gpuroot/gpuroot/layout/version"
)

// Request is one call of find_package in config mode.
type Request struct {
	Name          string
	Version       string
	Hints, Paths  []string
	NoDefaultPath bool
}

// FindPackage finds and evaluates a package, and returns the folder of its config file.
// The error is a [*Failure] where CMake would report one; any other comes with a doubt on the view.
func (p *Project) FindPackage(r Request) (string, error) {
	defer p.Within(r.Name)()
	config, err := p.locate(r)
	if err != nil {
		return "", err
	}
	p.Set(r.Name+"_FOUND", "0")
	if config == "" {
		p.v.Note("package %s: not found under %s", r.Name, strings.Join(p.searchDirs(r.query()), " "))
		return "", p.fail(PackageNotFound, r.Name, "Could not find a package configuration file provided by %q", r.Name)
	}
	p.v.Note("package %s: %s", r.Name, config)
	dir := path.Dir(config)
	p.cache[r.Name+"_DIR"] = dir
	outer := p.Get("CMAKE_FIND_PACKAGE_NAME")
	defer p.Set("CMAKE_FIND_PACKAGE_NAME", outer)
	p.Set("CMAKE_FIND_PACKAGE_NAME", r.Name)
	delete(p.vars, r.Name+"_FOUND")
	p.lastLost = nil
	if err := p.include(config); err != nil {
		return dir, err
	}
	if found, set := p.Lookup(r.Name + "_FOUND"); set && !IsTrue(found) {
		if p.lastLost != nil {
			return dir, p.lastLost
		}
		return dir, &Failure{Kind: PackageNotFound, Subject: r.Name, File: config, Message: config + " set " + r.Name + "_FOUND to FALSE"}
	}
	p.Set(r.Name+"_FOUND", "1")
	return dir, nil
}

func (r Request) query() Query {
	return Query{Kind: Package, Names: []string{r.Name}, Hints: r.Hints, Paths: r.Paths, NoDefaultPath: r.NoDefaultPath}
}

func (p *Project) locate(r Request) (string, error) {
	if dir := p.Get(r.Name + "_DIR"); IsTrue(dir) {
		if config, err := p.configIn(path.Clean(dir), r); config != "" || err != nil {
			return config, err
		}
	}
	for _, prefix := range p.searchDirs(r.query()) {
		if !p.v.IsDir(prefix) {
			continue
		}
		for _, dir := range p.packageDirs(prefix, r.Name) {
			if config, err := p.configIn(dir, r); config != "" || err != nil {
				return config, err
			}
		}
	}
	return "", nil
}

// packageDirs lists the folders under a prefix in which a config file may be, in CMake's order.
func (p *Project) packageDirs(prefix, name string) []string {
	var anyCase strings.Builder
	for _, r := range name {
		if unicode.IsLetter(r) {
			anyCase.WriteString("[" + string(unicode.ToLower(r)) + string(unicode.ToUpper(r)) + "]")
		} else {
			anyCase.WriteRune(r)
		}
	}
	named := func(dirs []string) []string {
		var found []string
		for _, dir := range dirs {
			for _, entry := range p.v.Match(dir, anyCase.String()+"*") {
				found = append(found, path.Join(dir, entry))
			}
		}
		return found
	}
	libs := []string{"lib", "share"}
	if p.usesLib64() {
		libs = append([]string{"lib64"}, libs...)
	}
	if architecture := p.Get("CMAKE_LIBRARY_ARCHITECTURE"); architecture != "" {
		libs = append([]string{"lib/" + architecture}, libs...)
	}
	unixStyle := func(roots []string) []string {
		direct := named(below(roots, libs...))
		return slices.Concat(named(below(below(roots, libs...), "cmake")), direct, below(direct, "cmake", "CMake"))
	}
	top := []string{prefix}
	own := named(top)
	dirs := slices.Concat(top, below(top, "cmake", "CMake"), own, below(own, "cmake", "CMake"))
	if p.Version.AtLeast(3, 25) {
		dirs = append(dirs, named(below(own, "cmake", "CMake"))...)
	}
	return slices.Concat(dirs, unixStyle(top), unixStyle(own))
}

func below(dirs []string, names ...string) []string {
	var all []string
	for _, dir := range dirs {
		for _, name := range names {
			all = append(all, path.Join(dir, name))
		}
	}
	return all
}

func (p *Project) configIn(dir string, r Request) (string, error) {
	p.steps++
	for _, stem := range []string{r.Name + "Config", strings.ToLower(r.Name) + "-config"} {
		if config := path.Join(dir, stem+".cmake"); p.v.IsFile(config) {
			if suitable, err := p.checkVersion(path.Join(dir, stem), r); suitable || err != nil {
				return config, err
			}
			p.v.Note("package %s: %s is of another version", r.Name, config)
		}
	}
	return "", nil
}

// checkVersion runs a package's version file in a scope of its own.
func (p *Project) checkVersion(stem string, r Request) (bool, error) {
	file := p.v.First(stem+"-version.cmake", stem+"Version.cmake")
	if file == "" {
		return r.Version == "", nil
	}
	outer := p.vars
	p.vars = maps.Clone(outer)
	wanted := version.Find(r.Version)
	p.Set("PACKAGE_FIND_NAME", r.Name)
	p.Set("PACKAGE_FIND_VERSION", r.Version)
	for i, part := range []string{"MAJOR", "MINOR", "PATCH", "TWEAK"} {
		p.Set("PACKAGE_FIND_VERSION_"+part, strconv.Itoa(wanted.Field(i)))
	}
	err := p.include(file)
	found := p.Get("PACKAGE_VERSION")
	suitable := !IsTrue(p.Get("PACKAGE_VERSION_UNSUITABLE")) &&
		(r.Version == "" || IsTrue(p.Get("PACKAGE_VERSION_COMPATIBLE")) || IsTrue(p.Get("PACKAGE_VERSION_EXACT")))
	p.vars = outer
	p.Set(r.Name+"_VERSION", found)
	return suitable, err
}

// findPackage is the command. A package that is not found stops the run only if it is required.
func (p *Project) findPackage(args []string) error {
	_, err := p.findOptional(args)
	return err
}

// findDependency is CMakeFindDependencyMacro's: a miss marks the calling package as not found and ends its file.
func (p *Project) findDependency(args []string) error {
	lost, err := p.findOptional(args)
	if lost == nil || err != nil {
		return err
	}
	p.lastLost = lost
	p.Set(p.Get("CMAKE_FIND_PACKAGE_NAME")+"_FOUND", "FALSE")
	return errReturn
}

func (p *Project) findOptional(args []string) (lost *Failure, err error) {
	groups := groupArgs(args[1:], "HINTS", "PATHS", "COMPONENTS", "CONFIG", "NO_MODULE", "QUIET", "REQUIRED", "EXACT", "GLOBAL",
		"NO_DEFAULT_PATH", "NO_CMAKE_FIND_ROOT_PATH", "MODULE", "NAMES", "CONFIGS", "PATH_SUFFIXES")
	switch name := args[0]; {
	case name == "Threads":
		p.Set("Threads_FOUND", "TRUE")
		p.targets["Threads::Threads"] = &target{}
		return nil, nil
	case slices.ContainsFunc([]string{"MODULE", "NAMES", "CONFIGS", "PATH_SUFFIXES"}, groups.has),
		slices.Contains([]string{"ZLIB", "PkgConfig", "CUDAToolkit", "CUDA", "LibXml2", "OpenMP", "Python3"}, name),
		slices.ContainsFunc(SplitList(p.Get("CMAKE_MODULE_PATH")), func(dir string) bool { return p.v.Exists(dir + "/Find" + name + ".cmake") }):
		return nil, p.outside("find_package(%s) uses a find module or options that are not modelled", name)
	}
	request := Request{Name: args[0], Hints: p.withEnv(groups["HINTS"]), Paths: p.withEnv(groups["PATHS"]), NoDefaultPath: groups.has("NO_DEFAULT_PATH")}
	if len(groups[""]) > 0 {
		request.Version = groups[""][0]
	}
	_, err = p.FindPackage(request)
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Kind == PackageNotFound && !groups.has("REQUIRED") {
		return failure, nil
	}
	return nil, err
}

// findCommand is find_program, find_library, find_file and find_path.
func findCommand(kind Kind, wantsFolder bool) func(*Project, []string) error {
	return func(p *Project, args []string) error {
		if IsTrue(p.Get(args[0])) {
			return nil
		}
		groups := groupArgs(args[1:], "NAMES", "HINTS", "PATHS", "PATH_SUFFIXES", "DOC", "NO_DEFAULT_PATH", "NO_CACHE", "REQUIRED", "NO_CMAKE_FIND_ROOT_PATH")
		if slices.ContainsFunc(args, func(arg string) bool {
			return strings.HasPrefix(arg, "NO_") && !groups.has(arg) || arg == "NAMES_PER_DIR"
		}) {
			return p.outside("a find command has options that are not modelled")
		}
		q := Query{
			Kind: kind, Names: groups["NAMES"], Hints: p.withEnv(groups["HINTS"]), Paths: p.withEnv(groups["PATHS"]),
			Suffixes: groups["PATH_SUFFIXES"], NoDefaultPath: groups.has("NO_DEFAULT_PATH"),
		}
		if short := groups[""]; len(short) > 0 {
			q.Names, q.Paths = short[:1], append(p.withEnv(short[1:]), q.Paths...)
		}
		if len(q.Names)*(len(q.Hints)+len(q.Paths)+1)*(len(q.Suffixes)+1) > maxSteps {
			return p.outside("a find command has too many places to look")
		}
		found := p.Find(q)
		for _, name := range q.Names {
			if wantsFolder && strings.HasSuffix(found, "/"+name) {
				found = path.Clean(strings.TrimSuffix(found, name))
				break
			}
		}
		if found == "" {
			p.lastMissing = strings.Join(q.Names, " or ")
			if groups.has("REQUIRED") {
				return p.fail(FileMissing, p.lastMissing, "Could not find %s", args[0])
			}
		}
		delete(p.vars, args[0])
		p.cache[args[0]] = cmp.Or(found, args[0]+"-NOTFOUND")
		return nil
	}
}

// withEnv replaces each "ENV name" among a find command's paths.
func (p *Project) withEnv(args []string) []string {
	var paths []string
	for i := 0; i < len(args); i++ {
		if args[i] == "ENV" && i+1 < len(args) {
			i++
			paths = append(paths, p.EnvPaths(args[i])...)
		} else {
			paths = append(paths, SplitList(args[i])...)
		}
	}
	return paths
}

// grouped holds a command's arguments under the keyword that each follows; "" has those before any.
type grouped map[string][]string

func (g grouped) has(keyword string) bool {
	_, ok := g[keyword]
	return ok
}

func groupArgs(args []string, keywords ...string) grouped {
	groups, current := grouped{}, ""
	for _, arg := range args {
		if slices.Contains(keywords, arg) {
			current = arg
			groups[current] = append([]string{}, groups[current]...)
		} else {
			groups[current] = append(groups[current], arg)
		}
	}
	return groups
}
