package layouttest

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Generate mutates one of the fixtures a few times. The same seed gives the same layout.
func Generate(t testing.TB, fixtures []Fixture, seed uint64) Fixture {
	t.Helper()
	g := &generator{random: rand.New(rand.NewPCG(seed, 0))} //nolint:gosec // it has to repeat
	for _, f := range fixtures {
		if f.InLab() {
			g.fixtures = append(g.fixtures, f)
		}
	}
	for {
		origin := pick(g, g.fixtures)
		g.System, g.t, g.log = origin.Alone(t), t, nil
		mutations := []func(*toolkit.Toolkit){g.moveRoot, g.breakLink, g.addLink, g.removePart, g.addToolkit, g.setVariable, g.setVariable, g.changePath}
		for range 1 + g.random.IntN(3) {
			if kits := gpuToolkits(g.System); len(kits) > 0 {
				pick(g, mutations)(pick(g, kits))
			}
		}
		if len(g.log) == 0 || len(gpuToolkits(g.System)) == 0 {
			continue
		}
		var text strings.Builder
		fmt.Fprintf(&text, "# %s, after: %s.\n", origin.Name, strings.Join(g.log, "; "))
		require.NoError(t, (&snapshot.Snapshot{System: g.System}).Write(&text))
		return Fixture{Name: fmt.Sprint("seed-", seed), Text: text.String()}
	}
}

type generator struct {
	view.System

	t        testing.TB
	random   *rand.Rand
	fixtures []Fixture
	log      []string
}

func pick[T any](g *generator, choices []T) T { return choices[g.random.IntN(len(choices))] }

func gpuToolkits(system view.System) []*toolkit.Toolkit {
	inventory := toolkit.Discover(system)
	return slices.Concat(inventory.Of(toolkit.CUDA), inventory.Of(toolkit.ROCm))
}

var places = map[toolkit.Kind][]string{
	toolkit.CUDA: {"/opt/cuda", "/usr/local/cuda", "/usr/local/cuda-12.9", "/usr/local/cuda-11.8", "/usr/local/cuda-12.10", "/sw/nvidia/12", "/opt/cuda-12"},
	toolkit.ROCm: {"/opt/rocm", "/opt/rocm-6.4.0", "/opt/rocm-5.0.0", "/sw/amd/rocm", "/usr/lib/aomp_19.0-3", "/usr/local/rocm", "/opt/hip"},
}

// put adds a node at a free name.
func (g *generator) put(name string, node *tree.Node) bool {
	v := view.New(g.System)
	for dir := name; dir != "/"; dir = path.Dir(dir) {
		if found, taken := v.Lstat(dir); taken && (dir == name || found.Kind != tree.Dir) {
			return false
		}
	}
	editor := g.Tree.Edit()
	_, err := editor.Put(name, node)
	require.NoError(g.t, err)
	g.Tree = editor.Tree()
	return true
}

func (g *generator) remove(name string) {
	editor := g.Tree.Edit()
	editor.Remove(name)
	g.Tree = editor.Tree()
}

func (g *generator) did(format string, args ...any) {
	g.log = append(g.log, fmt.Sprintf(format, args...))
}

func (g *generator) moveRoot(t *toolkit.Toolkit) {
	root, err := g.Tree.Lookup(t.Root)
	if to := pick(g, places[t.Kind]); err == nil && t.Root != "/usr" && !view.Under(to, t.Root) && g.put(to, root.Node) {
		g.remove(t.Root)
		g.did("move %s to %s", t.Root, to)
	}
}

func (g *generator) entries(kind tree.Kind) []string {
	var names []string
	g.Tree.Walk("/", func(found tree.Found) bool {
		if found.Kind == kind {
			names = append(names, found.Path)
		}
		return true
	})
	return names
}

func (g *generator) breakLink(*toolkit.Toolkit) {
	links := g.entries(tree.Link)
	if len(links) == 0 {
		return
	}
	link := pick(g, links)
	g.remove(link)
	if g.random.IntN(2) == 0 && g.put(link, tree.NewLink("/gone")) {
		g.did("make %s dangle", link)
	} else {
		g.did("remove the link %s", link)
	}
}

func (g *generator) addLink(t *toolkit.Toolkit) {
	name, target := pick(g, places[t.Kind]), t.Root
	programs := []string{t.Parts[toolkit.Nvcc], t.Parts[toolkit.Ptxas], t.Parts[toolkit.Hipconfig]}
	if t.Has(toolkit.Clang) {
		programs = append(programs, t.Dir(toolkit.Clang)+"/clang++")
	}
	if program := pick(g, programs); program != "" && g.random.IntN(2) == 0 {
		name, target = pick(g, []string{"/usr/local/bin/", "/usr/bin/"})+path.Base(program), program
	}
	if g.put(name, tree.NewLink(target)) {
		g.did("link %s to %s", name, target)
	}
}

func (g *generator) removePart(*toolkit.Toolkit) {
	file := pick(g, g.entries(tree.File))
	if strings.Contains(file, "/lib/clang/") && strings.Contains(file, "/include/") {
		return // the real clang brings all its headers along
	}
	g.remove(file)
	g.did("remove %s", file)
}

func (g *generator) addToolkit(t *toolkit.Toolkit) {
	for range 8 {
		other := pick(g, g.fixtures).Alone(g.t)
		kits := gpuToolkits(other)
		if len(kits) == 0 || kits[0].Root == "/usr" || kits[0].Kind != t.Kind && g.random.IntN(8) > 0 {
			continue
		}
		root, err := other.Tree.Lookup(kits[0].Root)
		if to := pick(g, places[kits[0].Kind]); err == nil && g.put(to, root.Node) {
			g.did("add %s at %s", kits[0], to)
			return
		}
	}
}

func (g *generator) setVariable(t *toolkit.Toolkit) {
	root := pick(g, []string{t.Root, t.Root, t.Root, t.Kind.ConventionalRoot(), "/gone", "/usr", t.Root + "/"})
	settings := [][2]string{{"CUDAToolkit_ROOT", ""}, {"CUDA_PATH", ""}, {"CUDA_HOME", ""}, {"CUDACXX", "/bin/nvcc"}, {"LD_LIBRARY_PATH", "/lib64/stubs"}}
	if t.Kind == toolkit.ROCm {
		settings = [][2]string{
			{"ROCM_PATH", ""}, {"ROCM_PATH", ""}, {"HIP_PATH", ""}, {"HIP_DEVICE_LIB_PATH", "/amdgcn/bitcode"}, {"HIPCXX", "/llvm/bin/clang++"},
			{"hip_DIR", "/lib/cmake/hip"}, {"HIP_CLANG_PATH", "/llvm/bin"},
		}
	}
	setting := pick(g, append(settings, [2]string{"CMAKE_PREFIX_PATH", ""}))
	value := root + setting[1]
	switch g.random.IntN(12) {
	case 0:
		value = ""
	case 1:
		if setting[0] == "HIPCXX" {
			value = pick(g, []string{"/usr/bin/clang++-16", "/usr/bin/clang++-19", "/usr/bin/clang++-22"})
		}
	case 2, 3:
		if setting[0] == "CUDAToolkit_ROOT" || setting[0] == "CMAKE_PREFIX_PATH" {
			g.Defines = g.Defines.With(view.Env{setting[0]: value})
			g.did("pass -D%s=%s", setting[0], value)
			return
		}
	}
	g.Env = g.Env.With(view.Env{setting[0]: value})
	g.did("set %s=%s", setting[0], value)
}

func (g *generator) changePath(t *toolkit.Toolkit) {
	dirs := append(view.New(g.System).PathList("PATH"), pick(g, []string{t.Root, t.Root, t.Kind.ConventionalRoot(), t.Root + "/llvm"})+"/bin")
	g.random.Shuffle(len(dirs), func(i, j int) { dirs[i], dirs[j] = dirs[j], dirs[i] })
	g.Env = g.Env.With(view.Env{"PATH": strings.Join(dirs, ":")})
	g.did("set PATH=%s", g.Env["PATH"])
}
