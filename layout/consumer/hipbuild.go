package consumer

import (
	"path"
	"slices"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

// buildHIP checks what clang needs to turn a HIP file into a program.
func (r *run) buildHIP(clang tool.Clang, archs []tool.Arch) {
	root := r.compileHIPForHost(clang)
	r.compileHIPForDevice(clang, archs)
	if clang.Version.AtLeast(17) { // earlier ones link the runtime only when told to
		r.linkHIP(root)
	}
}

func (r *run) compileHIPForHost(clang tool.Clang) (root string) {
	if gcc, chosen := clang.GCC(); chosen && !gcc.Headers {
		r.fail(Fault{Cause: GCCWithoutHeaders, Subject: gcc.Dir, Path: clang.Binary}, "'cmath' file not found: clang takes %s, which has no C++ headers", gcc.Dir)
	}
	return r.findHIP(clang)
}

func (r *run) compileHIPForDevice(clang tool.Clang, archs []tool.Arch) {
	if !r.findDeviceLibs(clang, archs) {
		r.failed = true
	}
	bundler := clang.Program("clang-offload-bundler")
	objcopy := r.First(r.Which(path.Dir(bundler)+"/llvm-objcopy"), r.Which("llvm-objcopy"))
	loader := tool.NewLoader(r.View)
	for _, need := range [][2]string{{"lld", clang.Program("lld")}, {"clang-offload-bundler", bundler}, {"llvm-objcopy", objcopy}} {
		if need[1] == "" {
			r.fail(Fault{Cause: ToolMissing, Subject: need[0], Path: clang.Binary}, "clang cannot run %s", need[0])
		} else if need[1] != objcopy {
			r.checkLoads(loader, need[1])
		}
	}
}

// checkHIPHeaders finds what shows only once a kernel includes them. A vendor's clang is taken to suit its HIP.
func (r *run) checkHIPHeaders(clang tool.Clang, root string, includes []string) {
	header := r.Real(r.findHeader("hip/hip_runtime.h", root, includes...))
	if header == "" && len(r.answer.Faults) == 0 {
		r.failLater(Fault{Cause: PartLacking, Subject: string(toolkit.HIPHeaders), Path: root}, "'hip/hip_runtime.h' file not found")
	}
	hip := r.inventory.Owner(header)
	upstream := slices.ContainsFunc(r.inventory.Of(toolkit.LLVM), func(t *toolkit.Toolkit) bool { return t.Install.Binary == clang.Binary && !t.IsFork() })
	if hip != nil && upstream && clang.Version.AtLeast(22) && hip.Flavor != toolkit.AOMP && hip.Version != nil && !hip.Version.AtLeast(7) {
		r.failLater(Fault{Cause: HIPHeadersTooOld, Subject: header}, "clang %d cannot compile the headers of %s", clang.Version.Major(), hip)
	}
}

func (r *run) linkHIP(root string) {
	if root == "" {
		return
	}
	if runtime := tool.FindForLink(r.View, "libamdhip64.so", []string{path.Join(root, "lib")}); runtime == "" {
		r.fail(Fault{Cause: PartLacking, Subject: string(toolkit.HIPRuntime), Path: root}, "cannot find -lamdhip64")
	} else {
		r.checkLoads(tool.NewLoader(r.View), runtime)
	}
}
