package recipes

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
)

// cudaRoots is what LLVM is told of CUDA, and what it must then be seen to find.
type cudaRoots struct {
	Toolkit *toolkit.Toolkit
	Root    string
	Nvcc    string
	Cudart  string // the file that a right CUDA_CUDART leads to
}

// rocmRoots is the same for ROCm. HIP plays no part.
type rocmRoots struct {
	Toolkit           *toolkit.Toolkit
	HSAPrefix         string
	HSAPackage        string // the folder that a right hsa-runtime64_DIR leads to
	DeviceLibs        string
	DeviceLibsPackage string
	CodeObject        int // set where the device libraries are too old for clang's default
}

// chooseRoots takes the roots from the repaired view, and refuses what no repair makes work.
func (r *Recipe) chooseRoots() error {
	clang := version.Version{r.Release.Major}
	for _, arch := range r.Archs {
		kind := toolkit.KindFor(arch)
		switch t := r.Plan.Targets[kind]; {
		case t == nil:
			return refuse("%s needs %s, and the base has none; start from an image that has it", arch, kind.Title())
		case !t.Compiles():
			return refuse("%s has only run-time libraries; start from a devel image", t)
		case r.Release.Major <= tool.NewestClang && !slices.Contains(tool.ReleaseOf(clang).Architectures(), arch):
			return refuse("clang %d does not know %s; use a newer --llvm", r.Release.Major, arch)
		case arch.IsNVIDIA() && len(t.Version) > 1 && arch.UnfitCUDA(t.Version) != "":
			return refuse("%s; use another base or --arch", arch.UnfitCUDA(t.Version))
		}
	}
	if err := r.checkOffloadConsumer(); err != nil {
		return err
	}
	if r.uses(toolkit.CUDA) {
		if err := r.chooseCUDA(); err != nil {
			return err
		}
	}
	if r.uses(toolkit.ROCm) {
		return r.chooseROCm()
	}
	return nil
}

func (r *Recipe) checkOffloadConsumer() error {
	answer := r.Plan.Answer(consumer.LLVMOffload)
	if answer.Verdict == consumer.Unknown {
		return refuse("what LLVM will find in this base cannot be told: %s", answer.Error)
	}
	i := slices.IndexFunc(answer.Faults, func(f consumer.Fault) bool { return f.Kind == "" || r.uses(f.Kind) })
	if i < 0 {
		return nil
	}
	way := "see gpuroot inspect"
	if r.Base.IsHost() {
		way = "source the script from gpuroot normalize host: first"
	}
	for _, f := range r.Plan.Remaining {
		if f.Severity == rules.Error && f.Advice != "" && slices.Contains(f.Consumers, consumer.LLVMOffload) {
			way = f.Message + "; " + f.Advice
		}
	}
	return refuse("LLVM would not get the toolkit, even after repair (%s): %s", answer.Faults[i].Message, way)
}

func (r *Recipe) chooseCUDA() error {
	t := r.Plan.Targets[toolkit.CUDA]
	root := r.Plan.Answer(consumer.LLVMOffload).Root
	if root == "" {
		root = r.Plan.Answer(consumer.CMakeCUDAToolkit).Root
	}
	if r.Plan.Inventory.At(r.repaired(), toolkit.CUDA, root) != t {
		return refuse("LLVM would take the CUDA at %s and not %s; choose with --cuda", root, t)
	}
	for _, part := range []toolkit.Part{toolkit.Ptxas, toolkit.Nvlink} {
		if !t.Has(part) {
			return refuse("%s has no %s; install cuda-nvcc in the base", t, part)
		}
	}
	r.cuda = &cudaRoots{Toolkit: t, Root: root, Cudart: r.repaired().Real(t.Dir(toolkit.Cudart) + "/libcudart.so")}
	r.cuda.Cudart = cmp.Or(r.cuda.Cudart, t.Parts[toolkit.Cudart])
	r.cuda.Nvcc = r.repaired().First(root+"/bin/nvcc", t.Parts[toolkit.Nvcc])
	if t.Flavor == toolkit.Conda && !r.repaired().Exists(root+"/bin/nvcc.profile") {
		r.cuda.Nvcc = t.Parts[toolkit.Nvcc]
	}
	if r.LinkPlugins && !t.Has(toolkit.DriverStub) {
		return refuse("--link-plugins needs the driver stub, which %s lacks; install cuda-driver-dev", t)
	}
	return cmp.Or(checkCMakePath(root), checkCMakePath(r.cuda.Nvcc))
}

func (r *Recipe) chooseROCm() error {
	t, v := r.Plan.Targets[toolkit.ROCm], r.repaired()
	roots := &rocmRoots{
		Toolkit: t, HSAPackage: t.Dir(toolkit.HSAPackage), HSAPrefix: consumer.PackageRoot(t.Dir(toolkit.HSAPackage)),
		DeviceLibs: r.Plan.Inventory.DeviceLibsFor(t), DeviceLibsPackage: t.Dir(toolkit.DeviceLibsPackage),
	}
	if roots.DeviceLibs == "" || roots.HSAPackage == "" {
		return refuse("%s needs hsa-rocr-dev and rocm-device-libs; install them in the base", t)
	}
	clang := tool.AssumeClang(v, version.Version{r.Release.Major})
	for _, arch := range consumer.AMDArchs(r.Archs) {
		if clang.DeviceLib(roots.DeviceLibs, arch.ISALibrary()) == "" {
			return refuse("the device libraries of %s lack %s; use a newer ROCm", t, arch)
		}
	}
	facts, _ := v.Binary(clang.DeviceLib(roots.DeviceLibs, "ocml"))
	if writer := version.Find(facts.Version).Major(); writer > r.Release.Major {
		return refuse("LLVM %d wrote the device libraries of %s, and clang %d cannot read them; use --llvm %[1]d or later", writer, t, r.Release.Major)
	}
	if abi := clang.ABILibrary(); abi != "" && clang.DeviceLib(roots.DeviceLibs, abi) == "" {
		if clang.DeviceLib(roots.DeviceLibs, "oclc_abi_version_500") == "" {
			return refuse("%s is too old for clang %d: it has no %s.bc; use --llvm 19 or a newer ROCm", t, r.Release.Major, abi)
		}
		roots.CodeObject = 5
		r.note("Programs use code object version 5, since the device libraries in %s know no later one.", path.Dir(roots.DeviceLibs))
	}
	r.rocm = roots
	return cmp.Or(checkCMakePath(roots.HSAPrefix), checkCMakePath(roots.DeviceLibsPackage))
}

// device is one GPU family of the build.
type device struct {
	Plugin, Backend, Triple string
	Runtime                 string // as in libomptarget-nvptx.bc
	Library                 string // the vendor's, as LLVM's status line names it
	Symbol                  string // one that only this plugin refers to
}

func (r *Recipe) devices() []device {
	var devices []device
	if r.cuda != nil {
		devices = append(devices, device{"cuda", "NVPTX", nvptxTriple, "nvptx", "libcuda", "cuInit"})
	}
	if r.rocm != nil {
		devices = append(devices, device{"amdgpu", "AMDGPU", r.Release.AMDTriple, "amdgpu", "libhsa", "hsa_init"})
	}
	return devices
}

func (r *Recipe) archNames(separator string) string {
	names := make([]string, len(r.Archs))
	for i, arch := range r.Archs {
		names[i] = string(arch)
	}
	return strings.Join(names, separator)
}
