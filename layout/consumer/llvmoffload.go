package consumer

import (
	"slices"

	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

// OffloadsTo reports whether a kind of toolkit counts for LLVM's offload build. Beside one that compiles,
// run-time libraries of the other kind do not: distributions install them along with clang.
func OffloadsTo(kind toolkit.Kind, inventory toolkit.Inventory) bool {
	compiles := func(t *toolkit.Toolkit) bool { return t.Kind != toolkit.LLVM && t.Compiles() }
	return slices.ContainsFunc(inventory.Of(kind), compiles) || len(inventory.Of(kind)) > 0 && !slices.ContainsFunc(inventory.Toolkits, compiles)
}

// llvmOffload models what the offload build of LLVM 19 and later gets of each toolkit that is there.
// LLVM asks quietly, so none of these faults stops its build: the plugin or its tests just go without.
func llvmOffload(c *configure) {
	hasCUDA, hasROCm := OffloadsTo(toolkit.CUDA, c.inventory), OffloadsTo(toolkit.ROCm, c.inventory)
	if hasROCm {
		c.kind = toolkit.ROCm
		request := cmake.Request{Name: "hsa-runtime64", Version: "1.2.0", Hints: []string{c.Get("CMAKE_INSTALL_PREFIX")}, Paths: []string{"/opt/rocm"}}
		c.answer.Root = PackageRoot(c.usePackage(request, "hsa-runtime64::hsa-runtime64"))
	}
	if hasROCm && !hasCUDA {
		return
	}
	c.kind = toolkit.CUDA
	before := len(c.answer.Faults)
	cmakeCUDAToolkit(c)
	if len(c.answer.Faults) > before {
		return
	}
	// The tests pass the parent of the toolkit's bin folder as --cuda-path, which turns off clang's own search.
	if lacks := tool.CUDARootLacks(c.View, c.answer.Root); lacks != "" {
		c.fail(Fault{Cause: RootRejected, Subject: c.answer.Root, Path: lacks}, "the tests get --cuda-path=%s, which has no %s", c.answer.Root, lacks)
	} else {
		c.Note("the tests get --cuda-path=%s", c.answer.Root)
	}
}
