package toolkit

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// llvmParts are patterns below an LLVM's prefix.
var llvmParts = map[Part][]string{
	LLD:            {"bin/ld.lld"},
	LinkerWrapper:  {"bin/clang-linker-wrapper"},
	NvlinkWrapper:  {"bin/clang-nvlink-wrapper"},
	OffloadBundler: {"bin/clang-offload-bundler"},
	LLVMPackage:    {"lib/cmake/llvm/LLVMConfig.cmake", "lib64/cmake/llvm/LLVMConfig.cmake"},
	LibOMP:         {"lib/libomp.so", "lib64/libomp.so", "lib/*-linux-gnu/libomp.so"},
	LibOMPTarget:   {"lib/libomptarget.so", "lib64/libomptarget.so", "lib/*-linux-gnu/libomptarget.so"},
	NVPTXRuntime:   {"lib/nvptx64-nvidia-cuda/libomptarget-nvptx.bc", "lib/libomptarget-nvptx*.bc", "lib64/libomptarget-nvptx*.bc"},
	AMDGPURuntime:  {"lib/amdgcn-amd-amdhsa/libomptarget-amdgpu.bc", "lib/libomptarget-amdgpu*.bc", "lib64/libomptarget-amdgpu*.bc"},
}

var versionString = regexp.MustCompile(`LLVM_VERSION_STRING "([^"]*)"`)

func llvmAt(v view.View, binary string) *Toolkit {
	install, ok := tool.ClangAt(v, binary)
	if !ok || !v.IsProgram(binary) || pythonPackages.MatchString(binary) && !strings.Contains(binary, "/_rocm_sdk_") {
		return nil
	}
	root := install.Prefix()
	t := &Toolkit{
		Kind: LLVM, Flavor: cmp.Or(packagerOf(v, root), Upstream), Root: root, Version: install.Version,
		Install: install, Parts: map[Part]string{Clang: binary},
	}
	if v.First(root+"/bin/amdllvm", root+"/bin/amdclang") != "" || strings.HasPrefix(path.Base(root), "llvm-amdgpu-") {
		t.Flavor = AMD
	}
	if isAOMP(v, root) {
		t.Flavor = AOMP
	}
	exact := version.Find(versionString.FindString(v.Text(root + "/include/llvm/Config/llvm-config.h")))
	if exact == nil && t.Flavor == Debian {
		exact = version.Find(PackageVersion(v, regexp.MustCompile("^clang-"+install.Version.Cut(1).String()+"$")))
	}
	if exact.Within(install.Version) {
		t.Version = exact
	}
	for part, patterns := range llvmParts {
		for _, pattern := range patterns {
			if found := v.First(v.Glob(root + "/" + pattern)...); found != "" && !t.Has(part) {
				t.Parts[part] = found
			}
		}
	}
	return t
}
