package toolkit

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Target is the toolkit of one kind that the consumers ought to find.
type Target struct {
	// Toolkit is nil where there is none, or where there are several and the image prefers none.
	Toolkit *Toolkit
	// Rivals are the toolkits that the user would choose between.
	Rivals []*Toolkit
	// Chosen is set where the user named it.
	Chosen bool
}

// Flag is the option that chooses among toolkits of this kind.
func (k Kind) Flag() string { return "--" + string(k) }

// Choose picks the target: the one that choice names by root or version, else the one that the image prefers. It never guesses.
func (inv Inventory) Choose(v view.View, kind Kind, choice string) (Target, error) {
	all := inv.Of(kind)
	if choice != "" {
		named := inv.named(v, kind, choice)
		if len(named) != 1 {
			return Target{}, fmt.Errorf("%s %s names %d toolkits; the image has: %s", kind.Flag(), choice, len(named), cmp.Or(List(all), "none"))
		}
		return Target{Toolkit: named[0], Rivals: named, Chosen: true}, nil
	}
	target := Target{Rivals: fullest(all)}
	if len(target.Rivals) == 1 {
		target.Toolkit = target.Rivals[0]
		return target, nil
	}
	for _, signs := range signsOfPreference(v, kind) {
		var preferred []*Toolkit
		for _, sign := range signs {
			if t := inv.At(v, kind, sign); slices.Contains(target.Rivals, t) && !slices.Contains(preferred, t) {
				preferred = append(preferred, t)
			}
		}
		if len(preferred) == 1 {
			target.Toolkit = preferred[0]
		}
		if len(preferred) > 0 {
			break
		}
	}
	return target, nil
}

// List names toolkits in one line.
func List(toolkits []*Toolkit) string {
	names := make([]string, len(toolkits))
	for i, t := range toolkits {
		names[i] = t.String()
	}
	return strings.Join(names, ", ")
}

func (inv Inventory) named(v view.View, kind Kind, choice string) []*Toolkit {
	if wanted, ok := version.Parse(choice); ok {
		return fullest(slices.DeleteFunc(inv.Of(kind), func(t *Toolkit) bool { return !t.Version.Within(wanted) }))
	}
	if t := inv.At(v, kind, choice); t != nil {
		return []*Toolkit{t}
	}
	return nil
}

// fullest keeps the toolkits that can do most: a runtime is no rival to a development kit.
func fullest(toolkits []*Toolkit) []*Toolkit {
	for _, able := range []func(*Toolkit) bool{
		func(t *Toolkit) bool { return t.Has(Nvcc) || t.Has(HIPHeaders) },
		(*Toolkit).Compiles,
	} {
		if kept := slices.DeleteFunc(slices.Clone(toolkits), func(t *Toolkit) bool { return !able(t) }); len(kept) > 0 {
			return kept
		}
	}
	return toolkits
}

// signsOfPreference lists what the image points at: first what someone set on purpose, then what merely comes first.
func signsOfPreference(v view.View, kind Kind) [][]string {
	variables, program := []string{"CUDAToolkit_ROOT", "CUDA_HOME", "CUDA_PATH", "CUDACXX"}, "nvcc"
	defines := []string{"CUDAToolkit_ROOT", "CMAKE_CUDA_COMPILER", "CUDA_TOOLKIT_ROOT_DIR"}
	if kind == ROCm {
		variables, program = []string{"ROCM_PATH", "HIP_PATH", "HIPCXX", "AOMP"}, "hipcc"
		defines = []string{"CMAKE_HIP_COMPILER", "CMAKE_HIP_COMPILER_ROCM_ROOT"}
	}
	var defined []string
	for _, name := range defines {
		value, _ := v.Define(name)
		defined = append(defined, value)
	}
	deliberate := []string{kind.ConventionalRoot()}
	for _, name := range variables {
		deliberate = append(deliberate, v.Getenv(name))
	}
	onPath := v.Which(program)
	if path.Dir(onPath) != "/usr/bin" {
		deliberate = append(deliberate, onPath)
	}
	return [][]string{defined, deliberate, {onPath}, {"/usr/lib/aomp"}}
}

// At is the toolkit that a root, or a file or folder in one, leads to. It is nil if there is none.
func (inv Inventory) At(v view.View, kind Kind, name string) *Toolkit {
	resolved := v.Real(name)
	if resolved == "" {
		return nil
	}
	for _, clue := range []string{"", "/bin/nvcc", "/nvvm/libdevice/libdevice.10.bc", "/include/hip/hip_runtime.h", "/lib/libhsa-runtime64.so.1"} {
		if t := inv.Owner(v.Real(name + clue)); t != nil && t.Kind == kind {
			return t
		}
	}
	for _, t := range slices.Backward(inv.Of(kind)) { // sorted by root, so the innermost comes first
		if resolved == t.Root || view.Under(resolved, t.Root) && t.Root != "/usr" && t.Root != "/usr/local" {
			return t
		}
	}
	return nil
}
