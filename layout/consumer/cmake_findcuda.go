package consumer

import (
	"cmp"
	"path"
	"slices"

	"github.com/gpuroot/gpuroot/layout/cmake"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
)

// cmakeFindCUDA models the deprecated find_package(CUDA), in a project whose policies still allow it.
func cmakeFindCUDA(c *configure) {
	defer c.Within("CUDA")()
	root, probed := c.legacyRoot()
	if !c.Exists(root) || root == "/" { // it cuts /bin/nvcc down to nothing
		c.fail(Fault{Cause: NotFound, Subject: string(toolkit.Nvcc), Setting: c.cmakeSetting("CUDA_TOOLKIT_ROOT_DIR")}, "Specify CUDA_TOOLKIT_ROOT_DIR")
		return
	}
	c.answer.Root = root
	// Each part is looked for under the root and two variables first, then everywhere.
	find := func(kind cmake.Kind, name, variable string, suffixes ...string) string {
		paths := slices.Concat([]string{root}, c.EnvPaths("CUDA_PATH"), c.EnvPaths(variable))
		near := c.Find(cmake.Query{Kind: kind, Names: []string{name}, Paths: paths, Suffixes: suffixes, NoDefaultPath: true})
		return cmp.Or(near, c.Find(cmake.Query{Kind: kind, Names: []string{name}}))
	}
	nvcc := cmp.Or(c.Getenv("CUDA_NVCC_EXECUTABLE"), find(cmake.Program, "nvcc", "CUDA_BIN_PATH", "bin", "bin64"))
	header := find(cmake.File, "device_functions.h", "CUDA_INC_PATH", "include")
	cudart := cmp.Or(find(cmake.Library, "cudart_static", "CUDA_LIB_PATH", "lib64", "lib"), find(cmake.Library, "cudart", "CUDA_LIB_PATH", "lib64", "lib"))
	switch {
	case nvcc == "":
		c.failWithin(probed, root, toolkit.Nvcc, "Could NOT find CUDA (missing: CUDA_NVCC_EXECUTABLE)")
	case header == "":
		c.failWithin(probed, root, toolkit.CUDAHeaders, "Could NOT find CUDA (missing: CUDA_INCLUDE_DIRS)")
	case cudart == "":
		c.failWithin(probed, root, toolkit.Cudart, "Could NOT find CUDA (missing: CUDA_CUDART_LIBRARY)")
	default:
		c.use(cmp.Or(probed.Path, nvcc), path.Dir(header)+"/cuda_runtime.h", cudart)
	}
}

func (c *configure) legacyRoot() (string, tool.Nvcc) {
	if root := c.Get("CUDA_TOOLKIT_ROOT_DIR"); cmake.IsTrue(root) {
		c.Note("%s is taken as given", c.cmakeSetting("CUDA_TOOLKIT_ROOT_DIR"))
		return path.Clean(root), tool.Nvcc{}
	}
	named := slices.Concat(c.EnvPaths("CUDA_TOOLKIT_ROOT"), c.EnvPaths("CUDA_PATH"), c.EnvPaths("CUDA_BIN_PATH"))
	nvcc := cmp.Or(
		c.Find(cmake.Query{Kind: cmake.Program, Names: []string{"nvcc"}, Paths: named, Suffixes: []string{"bin", "bin64"}, NoDefaultPath: true}),
		c.Find(cmake.Query{Kind: cmake.Program, Names: []string{"nvcc"}, Paths: []string{"/opt/cuda/bin"}, Suffixes: []string{"cuda/bin"}}),
	)
	c.Note("CUDA_PATH, then prefixes and PATH with and without cuda/bin: %s", cmp.Or(nvcc, "no nvcc"))
	if nvcc == "" {
		return "", tool.Nvcc{}
	}
	probed, prints := c.probeNvcc(nvcc, "")
	if prints && probed.Var("TOP") != "" {
		return path.Clean(probed.Var("TOP")), probed
	}
	return path.Dir(path.Dir(nvcc)), probed
}
