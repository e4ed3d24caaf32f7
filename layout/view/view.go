package view

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/distill"
)

// View answers one model's questions about a system. Where the tree cannot tell, it answers "no" and keeps a doubt,
// so a model is written as if everything were known and its result is then marked unknown.
type View struct {
	System

	notes *notes
}

type notes struct {
	trail  []string
	doubts []string
}

// New starts a view with an empty trail and no doubts.
func New(system System) View {
	return View{System: system, notes: &notes{}}
}

// WithEnv is the view of a child process that has these variables too. It shares the trail and doubts.
func (v View) WithEnv(env Env) View {
	if len(env) > 0 {
		v.Env = v.Env.With(env)
	}
	return v
}

// Note adds a line to the trail.
func (v View) Note(format string, args ...any) {
	v.notes.trail = appendNew(v.notes.trail, fmt.Sprintf(format, args...))
}

// Doubt records something that the model could not determine.
func (v View) Doubt(format string, args ...any) {
	v.notes.doubts = appendNew(v.notes.doubts, fmt.Sprintf(format, args...))
}

func appendNew(lines []string, line string) []string {
	if slices.Contains(lines, line) {
		return lines
	}
	return append(lines, line)
}

// Trail is where the model looked, in order.
func (v View) Trail() []string { return v.notes.trail }

// Doubts is why the model's result cannot be trusted, if it cannot.
func (v View) Doubts() []string { return v.notes.doubts }

// LookupEnv reads a variable. An unset PATH has a container's default.
func (v View) LookupEnv(name string) (string, bool) {
	if v.Observer != nil {
		v.Observer.Variable(name)
	}
	value, set := v.Env[name]
	if !set && name == "PATH" {
		return DefaultPath, true
	}
	return value, set
}

// Getenv reads a variable, or "".
func (v View) Getenv(name string) string {
	value, _ := v.LookupEnv(name)
	return value
}

// Define reads a CMake cache variable: a -D option, or else what the build folder remembers.
func (v View) Define(name string) (string, bool) {
	if value, set := v.Defines[name]; set {
		return value, true
	}
	value, set := v.Cache[name]
	return value, set
}

// PathList splits a variable at its colons and drops empty entries.
func (v View) PathList(name string) []string {
	return strings.FieldsFunc(v.Getenv(name), func(r rune) bool { return r == ':' })
}

// find resolves an absolute name. A relative one depends on the working folder, which is taken to be empty.
func (v View) find(name string, follow bool) (tree.Found, bool) {
	if !path.IsAbs(name) {
		return tree.Found{}, false
	}
	var visit func(string)
	if v.Observer != nil {
		visit = v.Observer.LookedUp
	}
	found, err := v.Tree.Trace(name, follow, visit)
	if errors.Is(err, tree.ErrNotRecorded) {
		v.Doubt("%s is not recorded", name)
	}
	return found, err == nil
}

// Stat follows every link in name.
func (v View) Stat(name string) (tree.Found, bool) { return v.find(name, true) }

// Lstat does not follow the last element of name.
func (v View) Lstat(name string) (tree.Found, bool) { return v.find(name, false) }

// Exists reports whether name leads anywhere.
func (v View) Exists(name string) bool {
	_, ok := v.Stat(name)
	return ok
}

// IsDir reports whether name leads to a folder.
func (v View) IsDir(name string) bool {
	found, ok := v.Stat(name)
	return ok && found.Kind == tree.Dir
}

// IsFile reports whether name leads to anything but a folder.
func (v View) IsFile(name string) bool {
	found, ok := v.Stat(name)
	return ok && found.Kind != tree.Dir
}

// IsProgram reports whether name leads to a file that can be run.
func (v View) IsProgram(name string) bool {
	found, ok := v.Stat(name)
	return ok && found.Executable()
}

// Real is name with its links resolved, or "" if it leads nowhere.
func (v View) Real(name string) string {
	if found, ok := v.Stat(name); ok {
		return found.Path
	}
	return ""
}

// Same reports whether two names lead to one thing.
func (v View) Same(a, b string) bool {
	resolved := v.Real(a)
	return resolved != "" && resolved == v.Real(b)
}

// First returns the first of names that exists, or "".
func (v View) First(names ...string) string {
	if i := slices.IndexFunc(names, v.Exists); i >= 0 {
		return names[i]
	}
	return ""
}

// Which finds a program as a shell would, or returns "".
func (v View) Which(name string) string {
	if strings.Contains(name, "/") {
		if v.IsProgram(name) {
			return name
		}
		return ""
	}
	for _, dir := range v.PathList("PATH") {
		if candidate := strings.TrimSuffix(dir, "/") + "/" + name; v.IsProgram(candidate) {
			return candidate
		}
	}
	return ""
}

// Content returns a file's distilled content.
func (v View) Content(name string) ([]byte, bool) {
	found, ok := v.Stat(name)
	if !ok || found.Kind != tree.File {
		return nil, false
	}
	if v.Observer != nil {
		v.Observer.Read(found.Path)
	}
	content, err := found.Content()
	if err != nil {
		v.Doubt("the content of %s is not recorded", name)
	}
	return content, err == nil
}

// Text returns a text file's content, or "".
func (v View) Text(name string) string {
	content, _ := v.Content(name)
	if _, isBinary := distill.AsBinary(content); isBinary {
		return ""
	}
	return string(content)
}

// Binary returns the facts of an ELF or bitcode file.
func (v View) Binary(name string) (distill.Binary, bool) {
	content, _ := v.Content(name)
	return distill.AsBinary(content)
}

// Setting returns the value of NAME=VALUE in a file of such lines, without its quotes.
func (v View) Setting(file, name string) string {
	for line := range strings.Lines(v.Text(file)) {
		if value, ok := strings.CutPrefix(strings.TrimSpace(line), name+"="); ok {
			return strings.Trim(value, `"'`)
		}
	}
	return ""
}

// Match lists, in order, the names in dir that match a shell pattern.
func (v View) Match(dir, pattern string) []string {
	found, ok := v.Stat(dir)
	if !ok || found.Kind != tree.Dir {
		return nil
	}
	if v.Observer != nil {
		v.Observer.Listed(found.Path, pattern)
	}
	names, err := found.Matching(pattern)
	if err != nil {
		v.Doubt("the listing of %s is not recorded", dir)
	}
	return names
}

// Glob expands a shell pattern. The paths keep the pattern's spelling, links and ".." included.
func (v View) Glob(pattern string) []string {
	elements := strings.Split(pattern, "/")
	i := slices.IndexFunc(elements, func(element string) bool { return strings.ContainsAny(element, `*?[`) })
	if i < 0 {
		if _, ok := v.Lstat(pattern); ok {
			return []string{pattern}
		}
		return nil
	}
	dir := strings.Join(elements[:i], "/") + "/"
	var paths []string
	for _, name := range v.Match(dir, elements[i]) {
		if rest := elements[i+1:]; len(rest) == 0 {
			paths = append(paths, dir+name)
		} else if !strings.ContainsAny(name, `*?[`) {
			paths = append(paths, v.Glob(dir+name+"/"+strings.Join(rest, "/"))...)
		}
		if len(paths) > maxGlob {
			v.Doubt("%s has more than %d matches", pattern, maxGlob)
			break
		}
	}
	return paths
}

const maxGlob = 10_000

// Under reports whether name is dir or lies below it, going by the text alone.
func Under(name, dir string) bool {
	return name == dir || strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}
