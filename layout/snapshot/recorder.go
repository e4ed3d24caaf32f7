package snapshot

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/distill"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Recorder observes the models at work on a system, and makes a snapshot of just what they looked at.
type Recorder struct {
	system   view.System
	lookedUp map[string]bool
	read     map[string]bool
	listed   map[string][]string
	asked    map[string]bool
}

var _ view.Observer = (*Recorder)(nil)

// NewRecorder starts with nothing recorded.
func NewRecorder(system view.System) *Recorder {
	return &Recorder{system: system, lookedUp: map[string]bool{}, read: map[string]bool{}, listed: map[string][]string{}, asked: map[string]bool{}}
}

// LookedUp implements [view.Observer].
func (r *Recorder) LookedUp(name string) { r.lookedUp[name] = true }

// Read implements [view.Observer].
func (r *Recorder) Read(name string) { r.read[name] = true }

// Variable implements [view.Observer].
func (r *Recorder) Variable(name string) { r.asked[name] = true }

// Listed implements [view.Observer].
func (r *Recorder) Listed(dir, pattern string) {
	found, err := r.system.Tree.Lookup(dir)
	if err != nil || found.Path != dir || slices.Contains(r.listed[dir], pattern) {
		return
	}
	names, err := found.Matching(pattern)
	if err == nil {
		r.listed[dir] = append(r.listed[dir], pattern)
	}
	for _, name := range names {
		r.lookedUp[path.Join(dir, name)] = true
	}
}

// Snapshot returns what was recorded. Only the files in withLayer keep their layer's number.
func (r *Recorder) Snapshot(from string, withLayer []string) *Snapshot {
	private := newScrubber(r.system, slices.Collect(maps.Keys(r.lookedUp)))
	editor := tree.Empty().Edit()
	put := func(name string, node *tree.Node) {
		_, _ = editor.Put(private.text(name), node) // parents come first and are folders, so it cannot fail
	}
	put("/", r.folder("/", tree.Meta{Mode: 0o755}))
	for _, name := range slices.Sorted(maps.Keys(r.lookedUp)) {
		// The planner also looks below what it has added, which the system does not have.
		parent, err := r.system.Tree.Lookup(path.Dir(name))
		if err != nil || parent.Kind != tree.Dir || parent.Path != path.Dir(name) {
			continue
		}
		node, err := parent.Child(path.Base(name))
		if errors.Is(err, fs.ErrNotExist) && !slices.ContainsFunc(r.listed[parent.Path], func(p string) bool { return covers(p, name) }) {
			editor.Remove(private.text(name))
		}
		if err != nil {
			continue
		}
		meta := tree.Meta{Kind: node.Kind, Mode: node.Mode.Perm(), Target: private.text(node.Target)}
		if slices.Contains(withLayer, name) {
			meta.Layer = node.Layer
		}
		switch content, kept := r.content(name, node, private); {
		case node.Kind == tree.Dir:
			put(name, r.folder(name, meta))
		case kept:
			put(name, tree.NewFile(meta, content))
		default:
			put(name, tree.New(meta))
		}
	}
	return &Snapshot{From: private.text(from), System: view.System{
		Tree: editor.Tree(), Platform: r.system.Platform,
		Env: private.env(r.variables()), Defines: private.env(r.system.Defines), Cache: private.env(r.system.Cache),
	}}
}

func covers(pattern, name string) bool {
	matched, _ := path.Match(pattern, path.Base(name)) // a malformed pattern covers nothing
	return matched
}

func (r *Recorder) folder(name string, meta tree.Meta) *tree.Node {
	if meta.Kind = tree.Dir; slices.Contains(r.listed[name], "*") {
		return tree.New(meta)
	}
	return tree.NewPartialDir(meta, slices.Sorted(slices.Values(r.listed[name]))...)
}

func (r *Recorder) content(name string, node *tree.Node, private scrubber) ([]byte, bool) {
	if !r.read[name] {
		return nil, false
	}
	content, err := node.Content()
	if facts, ok := distill.AsBinary(content); ok {
		facts.RunPath, facts.RPath = private.text(facts.RunPath), private.text(facts.RPath)
		return facts.Encode(), true
	}
	if name == "/etc/ld.so.cache" {
		content = r.wantedOfLoaderCache(string(content))
	}
	// A link with a toolkit's name may lead anywhere. Only text that was meant to be read goes into a snapshot.
	wanted := distill.Distiller{}.Wants(name, node.Mode) || strings.HasSuffix(name, ".cmake") || strings.HasSuffix(name, ".cfg") || node.Executable()
	return []byte(private.text(string(content))), err == nil && wanted
}

var toolkitLibrary = regexp.MustCompile(`^lib(cuda|amd|hsa|hip|omp)`)

// wantedOfLoaderCache keeps the lines for libraries that were looked up, so that the machine's other software stays unnamed.
func (r *Recorder) wantedOfLoaderCache(listing string) []byte {
	kept := []byte{}
	for line := range strings.Lines(listing) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if found, _ := r.system.Tree.Lookup(file); toolkitLibrary.MatchString(name) || r.lookedUp[found.Path] {
			kept = append(kept, line...)
		}
	}
	return kept
}

// variables are the toolchain's that a model asked for, and a few that tell a maintainer where the system came from.
func (r *Recorder) variables() view.Env {
	env := view.Env{}
	for name, value := range r.system.Env {
		if r.asked[name] && IsToolchainVariable(name) || slices.Contains([]string{"LOADEDMODULES", "CUDA_VERSION", "NVIDIA_REQUIRE_CUDA"}, name) {
			env[name] = value
		}
	}
	return env
}
