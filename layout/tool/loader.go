package tool

import (
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/distill"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Loader models glibc's ld.so.
type Loader struct {
	v     view.View
	cache string
}

// NewLoader reads the loader's cache. Files in ld.so.conf.d play no part until ldconfig has put them there.
func NewLoader(v view.View) Loader {
	return Loader{v: v, cache: "\n" + v.Text("/etc/ld.so.cache")}
}

// Unresolved is a library that the loader cannot find.
type Unresolved struct {
	Name     string
	NeededBy string
}

// loaded is an object in the process, with the RPATH folders that it hands down.
type loaded struct {
	distill.Binary

	path   string
	rpaths []string
}

// IsDriver reports whether a library comes with NVIDIA's driver, which a container is given when it starts.
func IsDriver(name string) bool {
	return strings.HasPrefix(name, "libcuda.so") || strings.HasPrefix(name, "libnvidia-")
}

// Missing lists the libraries that loading a program or library would not find, as ldd does. The driver is taken as given.
func (l Loader) Missing(name string) []Unresolved {
	if l.v.IsProgram(name) && !strings.Contains(path.Base(name), ".so") {
		name = l.v.Real(name) // a program's $ORIGIN is where it really is
	}
	var missing []Unresolved
	seen := map[string]bool{}
	for queue := []loaded{l.load(name, nil)}; len(queue) > 0; queue = queue[1:] {
		object := queue[0]
		seen[object.Soname] = true
		for _, needed := range object.Needed {
			if seen[needed] || IsDriver(needed) || strings.HasPrefix(needed, "ld-linux") {
				continue
			}
			seen[needed] = true
			if found := l.find(needed, object); found != "" {
				queue = append(queue, l.load(found, object.rpaths))
			} else {
				missing = append(missing, Unresolved{Name: needed, NeededBy: object.path})
			}
		}
	}
	return missing
}

// Open finds the file that dlopen(name) gets when the object at caller calls it. The caller may be "".
func (l Loader) Open(name, caller string) string {
	var object loaded
	if caller != "" {
		object = l.load(caller, nil)
	}
	return l.find(name, object)
}

func (l Loader) load(name string, inherited []string) loaded {
	facts, _ := l.v.Binary(name)
	if facts.Opaque {
		l.v.Doubt("the dependencies of %s could not be read", name)
	}
	object := loaded{Binary: facts, path: name, rpaths: inherited}
	if facts.RunPath == "" {
		object.rpaths = append(l.folders(facts.RPath, name), inherited...)
	}
	return object
}

func (l Loader) folders(list, owner string) []string {
	origin := owner[:max(0, strings.LastIndex(owner, "/"))]
	list = strings.NewReplacer("$ORIGIN", origin, "${ORIGIN}", origin).Replace(list)
	return strings.FieldsFunc(list, func(r rune) bool { return r == ':' })
}

func (l Loader) find(name string, from loaded) string {
	if strings.Contains(name, "/") {
		return l.v.First(name)
	}
	var dirs []string
	if from.RunPath == "" {
		dirs = from.rpaths
	}
	dirs = slices.Concat(dirs, strings.FieldsFunc(l.v.Getenv("LD_LIBRARY_PATH"), func(r rune) bool { return r == ':' || r == ';' }), l.folders(from.RunPath, from.path))
	if found := l.firstIn(dirs, name); found != "" {
		return found
	}
	if _, rest, ok := strings.Cut(l.cache, "\n"+name+" => "); ok {
		if cached, _, _ := strings.Cut(rest, "\n"); l.loadable(cached) {
			return cached
		}
	}
	return l.firstIn(SystemLibraryDirs(l.v), name)
}

// SystemLibraryDirs are the folders that the loader and the linker search unasked.
func SystemLibraryDirs(v view.View) []string {
	if triplet := v.Processor().Triplet; v.IsDir("/usr/lib/" + triplet) {
		return []string{"/lib/" + triplet, "/usr/lib/" + triplet, "/lib", "/usr/lib"}
	}
	return []string{"/lib64", "/usr/lib64"}
}

func (l Loader) firstIn(dirs []string, name string) string {
	for _, dir := range dirs {
		if candidate := strings.TrimSuffix(dir, "/") + "/" + name; l.loadable(candidate) {
			return candidate
		}
	}
	return ""
}

// loadable is false for a library of another processor, which the loader passes over.
func (l Loader) loadable(name string) bool {
	if !l.v.IsFile(name) {
		return false
	}
	facts, _ := l.v.Binary(name)
	return facts.Machine == "" || facts.Machine == l.v.Processor().Go
}
