package repair

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/toolkit"
)

// mergedCUDA lays a scattered toolkit out as NVIDIA's installer does.
func (s *Site) mergedCUDA() []Step {
	t := s.Toolkit
	links := &linkSet{root: s.Root}
	for _, part := range []toolkit.Part{toolkit.Nvcc, toolkit.Ptxas, toolkit.Nvlink, toolkit.Fatbinary, toolkit.Cudafe} {
		links.add("bin/"+string(part), t.Parts[part])
	}
	links.add("bin/crt", s.v.Real(t.Dir(toolkit.Nvcc)+"/crt"))
	links.add("nvvm/bin/cicc", t.Parts[toolkit.Cicc])
	links.add("nvvm/libdevice", t.Dir(toolkit.Libdevice))
	s.mergeCUDAHeaders(links)
	s.mergeCUDALibraries(links)
	if !t.Has(toolkit.Nvcc) {
		return links.steps
	}
	return append(links.steps, Step{Action: AddFile, Name: s.Root + "/bin/nvcc.profile", Value: s.profile()})
}

func (s *Site) mergeCUDAHeaders(links *linkSet) {
	t := s.Toolkit
	headers := t.Dir(toolkit.CUDAHeaders)
	others := slices.DeleteFunc([]string{path.Dir(t.Dir(toolkit.CRTHeaders)), t.Dir(toolkit.CurandHeader)}, func(dir string) bool {
		return !path.IsAbs(dir) || dir == headers
	})
	switch {
	case headers == "":
	case s.isShared(headers):
		// The compiler finds the rest by itself in a system folder, and a second name for one breaks #include_next.
		for _, pattern := range []string{"cuda.h", "cuda_runtime.h", "device_functions.h", "crt"} {
			for _, name := range s.v.Match(headers, pattern) {
				links.add("include/"+name, headers+"/"+name)
			}
		}
	case len(others) == 0:
		links.add("include", headers)
	default:
		for _, dir := range append([]string{headers}, others...) {
			for _, name := range s.v.Match(dir, "*") {
				links.add("include/"+name, dir+"/"+name)
			}
		}
	}
}

func (s *Site) mergeCUDALibraries(links *linkSet) {
	t := s.Toolkit
	libraries := t.Dir(toolkit.Cudart)
	together := func(part toolkit.Part) bool { return !t.Has(part) || t.Dir(part) == libraries }
	if !s.isShared(libraries) && s.v.Exists(libraries+"/libcudart.so") && together(toolkit.CudartStatic) && together(toolkit.Cudadevrt) {
		links.add("lib64", libraries)
		return
	}
	for _, part := range []toolkit.Part{toolkit.Cudart, toolkit.CudartStatic, toolkit.Cudadevrt} {
		pattern := "lib*"
		if s.isShared(t.Dir(part)) {
			pattern = "libcuda[rd]*"
		}
		links.addLibraries(s.v, "lib64", t.Dir(part), pattern)
	}
	links.add("lib64/stubs", t.Dir(toolkit.DriverStub))
}

// profile is the nvcc.profile for the merged tree. nvcc reads the one beside the name that it was started by.
func (s *Site) profile() string {
	searchPath := "$(CICC_PATH):$(_HERE_):"
	// Debian keeps scripts that pick a supported GCC beside nvcc.
	if dir := s.Toolkit.Dir(toolkit.Nvcc); s.v.IsProgram(dir+"/gcc") && !strings.ContainsAny(dir, "\n\r$:") {
		searchPath += dir + ":"
	}
	return fmt.Sprintf(`TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += %s
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
%sLIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
`, searchPath, s.thrustLine())
}

func (s *Site) thrustLine() string {
	if !s.v.IsDir(s.Toolkit.Dir(toolkit.CUDAHeaders) + "/cccl") {
		return ""
	}
	return `SYSTEM_INCLUDES += "-isystem" "$(TOP)/include/cccl" $(_SPACE_)` + "\n"
}
