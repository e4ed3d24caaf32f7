package layout

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Capture takes a snapshot of what the consumers and the planner look at, or would for another CMake, clang or choice of toolkit.
// It holds only toolchain variables, and no user's name.
func Capture(system view.System, options Options, from string) (*snapshot.Snapshot, error) {
	recorder := snapshot.NewRecorder(system)
	system.Observer = recorder
	report, err := Inspect(system, options)
	if err != nil {
		return nil, err
	}
	variants := []Options{{}, {Purposes: Purposes}}
	for _, cmake := range []version.Version{{3, 22}, {3, 28}, {3, 31}, {4, 4}} {
		variants = append(variants, Options{CMake: cmake})
	}
	for _, t := range report.Toolkits {
		switch t.Kind {
		case toolkit.CUDA:
			variants = append(variants, Options{CUDA: t.Root})
		case toolkit.ROCm:
			variants = append(variants, Options{ROCm: t.Root})
		case toolkit.LLVM:
		}
	}
	for _, variant := range variants {
		if _, err := Inspect(system, variant); err != nil {
			return nil, err
		}
	}
	for _, clang := range []version.Version{{16}, {19}, {22}} {
		consumer.Run(system, report.Inventory, consumer.Settings{Clang: clang})
	}
	lookAsARecipeDoes(view.New(system))
	var parts []string
	for _, t := range report.Toolkits {
		for _, file := range t.Parts {
			parts = append(parts, file)
		}
	}
	return recorder.Snapshot(from, parts), nil
}

func lookAsARecipeDoes(v view.View) {
	v.Text("/etc/os-release")
	for _, program := range []string{"sh", "ln", "mkdir", "cat", "g++", "ninja", "perl", "python3", "ccache", "git", "useradd", "mpicxx"} {
		v.Which(program)
	}
	for _, header := range []string{"ffi.h", "zlib.h", "zstd.h"} {
		v.First("/usr/include/"+header, "/usr/include/"+v.Processor().Triplet+"/"+header)
	}
}
