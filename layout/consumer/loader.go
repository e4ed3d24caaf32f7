package consumer

import (
	"path"
	"strings"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

// loadedParts are the programs and libraries whose dependencies are resolved. Debuggers and profilers are left out:
// stock images ship them without the Python or curses that they link.
var loadedParts = []toolkit.Part{
	toolkit.Nvcc, toolkit.Ptxas, toolkit.Nvlink, toolkit.Fatbinary, toolkit.Cicc, toolkit.Cudart,
	toolkit.HIPRuntime, toolkit.HSARuntime, toolkit.Comgr, toolkit.Rocminfo,
	toolkit.Clang, toolkit.LLD, toolkit.LibOMPTarget,
}

// HSALibrary is the name by which LLVM's AMDGPU plugin opens the HSA runtime. It has no version.
const HSALibrary = "libhsa-runtime64.so"

// LoadedFiles lists the files that the loader consumer resolves the dependencies of.
func LoadedFiles(inventory toolkit.Inventory) []string {
	var files []string
	for _, t := range inventory.Toolkits {
		for _, part := range loadedParts {
			if t.Has(part) && (part != toolkit.Clang || t.Kind == toolkit.LLVM) {
				files = append(files, t.Parts[part])
			}
		}
	}
	return files
}

// Opening is one dlopen that must succeed.
type Opening struct {
	Name   string
	Caller string // "" for a program with no library path of its own
}

// Openings lists the libraries that the purpose asks for, and those that an LLVM's plugins will open.
func Openings(inventory toolkit.Inventory, settings Settings) []Opening {
	var openings []Opening
	for _, name := range settings.MustLoad {
		openings = append(openings, Opening{Name: name})
	}
	for _, llvm := range inventory.Of(toolkit.LLVM) {
		// AMD's own builds link the runtime.
		if llvm.Has(toolkit.LibOMPTarget, toolkit.AMDGPURuntime) && !llvm.IsFork() && len(inventory.Of(toolkit.ROCm)) > 0 {
			openings = append(openings, Opening{Name: HSALibrary, Caller: llvm.Parts[toolkit.LibOMPTarget]})
		}
	}
	return openings
}

// loader models ld.so for the toolkits' own programs and libraries, and for the plugins' dlopen.
func loader(r *run) {
	r.answer.Tool = "ld.so"
	ld := tool.NewLoader(r.View)
	files := LoadedFiles(r.inventory)
	for _, file := range files {
		r.checkLoads(ld, file)
	}
	if !r.failed {
		r.Note("the dependencies of %d programs and libraries resolve", len(files))
	}
	for _, name := range []string{"libcuda.so.1", "libcuda.so"} {
		if found := ld.Open(name, ""); strings.Contains(r.Real(found), "/stubs/") {
			r.fail(Fault{Cause: StubLoaded, Kind: toolkit.CUDA, Subject: found}, "dlopen(%s) gets the stub %s in place of the driver", name, found)
			break
		}
	}
	for _, opening := range Openings(r.inventory, r.settings) {
		if found := ld.Open(opening.Name, opening.Caller); found != "" {
			r.Note("dlopen(%s): %s", opening.Name, found)
			continue
		}
		kind := toolkit.ROCm
		if strings.HasPrefix(opening.Name, "libcu") {
			kind = toolkit.CUDA
		}
		r.fail(Fault{Cause: NotOnLoaderPath, Kind: kind, Subject: opening.Name}, "%s: cannot open shared object file", opening.Name)
	}
}

func (r *run) checkLoads(ld tool.Loader, file string) {
	for _, missing := range ld.Missing(file) {
		r.fail(Fault{Cause: Unloadable, Subject: missing.Name, Path: missing.NeededBy}, "%s needs %s, which is not found", path.Base(missing.NeededBy), missing.Name)
	}
}
