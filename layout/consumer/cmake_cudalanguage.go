package consumer

import (
	"cmp"
	"path"
	"strings"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// cmakeCUDALanguage models enable_language(CUDA), which compiles and links a program. It reads neither
// CUDAToolkit_ROOT nor /usr/local/cuda.
func cmakeCUDALanguage(c *configure) {
	compiler := c.findCUDACompiler()
	if compiler == "" {
		return
	}
	if _, isClang := tool.RunClang(view.New(c.System), compiler); isClang {
		c.Doubt("clang as CMake's CUDA compiler is not modelled")
	}
	hostCompiler := c.cudaHostCompiler("CMAKE_CUDA_HOST_COMPILER")
	probed, prints := c.probeNvcc(compiler, "")
	root := path.Dir(path.Dir(compiler))
	if prints && probed.Var("TOP") != "" {
		root = path.Clean(probed.Var("TOP"))
	}
	c.answer.Root = root
	c.use(probed.Path)
	namesLibraryRoot := prints && c.Version.AtLeast(3, 21) && strings.HasSuffix(path.Clean(probed.Var("NVVMIR_LIBRARY_DIR")), "nvvm/libdevice")
	if !namesLibraryRoot && c.First(root+"/nvvm/libdevice", "/usr/lib/cuda/nvvm/libdevice") == "" {
		c.failWithin(probed, root, toolkit.Libdevice, "Couldn't find CUDA library root")
	}
	if !c.failed {
		c.compileWithNvcc(compiler, hostCompiler, root)
	}
}

func (c *configure) findCUDACompiler() string {
	compiler, setting := c.chosenCompiler("CMAKE_CUDA_COMPILER", "CUDACXX")
	if setting.Origin != 0 {
		if c.Note("%s", setting); compiler == "" {
			c.fail(Fault{Cause: NotFound, Subject: string(toolkit.Nvcc), Setting: setting}, "Could not find compiler set in %s", setting)
		}
		return compiler
	}
	if compiler = c.findCompiler("nvcc"); compiler != "" {
		c.Note("beside the C++ compiler, then prefixes and PATH: %s", compiler)
		return compiler
	}
	c.Note("beside the C++ compiler, prefixes and PATH: no nvcc")
	if compiler = path.Join(c.Getenv("CUDA_PATH"), "/bin/nvcc"); c.Version.AtLeast(3, 21) && c.IsProgram(compiler) {
		c.Note("CUDA_PATH: %s", compiler)
		return compiler
	}
	c.fail(Fault{Cause: NotFound, Subject: string(toolkit.Nvcc)}, "No CMAKE_CUDA_COMPILER could be found")
	return ""
}

// compileWithNvcc checks what nvcc needs to turn a .cu file into a program, in the order that it needs them.
func (c *configure) compileWithNvcc(compiler, hostCompiler, root string) {
	nvcc, runs := tool.RunNvcc(c.View, compiler, hostCompiler)
	if !runs {
		c.fail(Fault{Cause: NvccMisplaced, Subject: compiler, Path: root}, "%s does not start a compiler", compiler)
		return
	}
	if !c.checkHostCompiler(nvcc) {
		return
	}
	for _, need := range []struct {
		part  toolkit.Part
		found string
	}{
		{toolkit.CUDAHeaders, nvcc.Header("cuda_runtime.h")},
		{toolkit.CRTHeaders, nvcc.Header("crt/host_config.h")},
		{toolkit.Cudafe, nvcc.Which("cudafe++")},
		{toolkit.Cicc, nvcc.Cicc()},
		{toolkit.Ptxas, nvcc.Which("ptxas")},
		{toolkit.Fatbinary, nvcc.Which("fatbinary")},
		{toolkit.Nvlink, nvcc.Which("nvlink")},
		{toolkit.Cudadevrt, nvcc.Library("libcudadevrt.a")},
		{toolkit.CudartStatic, nvcc.Library("libcudart_static.a")},
	} {
		if need.found == "" {
			c.failWithin(nvcc, root, need.part, "%s cannot build a test program: it finds no %s", compiler, need.part)
			return
		}
		c.use(need.found)
	}
	if !c.Exists(cmp.Or(nvcc.Var("NVVMIR_LIBRARY_DIR"), c.Getenv("NVVMIR_LIBRARY_DIR")) + "/libdevice.10.bc") {
		c.failLater(Fault{Cause: PartLacking, Subject: string(toolkit.Libdevice), Path: root}, "%s finds no libdevice, which kernels that use math need", compiler)
	}
}

func (c *configure) checkHostCompiler(nvcc tool.Nvcc) bool {
	var setting Setting
	if nvcc.HostName == c.Getenv("NVCC_CCBIN") {
		setting = c.envSetting("NVCC_CCBIN")
	}
	if nvcc.HostMissing {
		if !c.assumesHostCompiler(nvcc) {
			c.fail(Fault{Cause: NoHostCompiler, Subject: nvcc.HostName, Setting: setting}, "nvcc cannot run its host compiler, %s", nvcc.HostName)
		}
		return !c.failed
	}
	hostConfig := nvcc.Header("crt/host_config.h")
	newest := tool.NewestHost(c.Text(hostConfig), nvcc.Host.IsClang)
	switch {
	case newest == 0 || nvcc.AllowsAnyHost():
	case nvcc.Host.Version == nil:
		c.Doubt("the version of %s, nvcc's host compiler, cannot be told", nvcc.Host.Path)
	case nvcc.Host.Version.Major() > newest:
		c.fail(Fault{Cause: HostTooNew, Subject: nvcc.Host.Path, Path: hostConfig},
			"unsupported host compiler: %s is version %d, and this CUDA takes up to %d", nvcc.Host.Path, nvcc.Host.Version.Major(), newest)
	}
	return !c.failed
}
