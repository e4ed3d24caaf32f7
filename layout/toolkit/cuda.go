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

var hpcSDKRoot = regexp.MustCompile(`^(.*/Linux_\w+/[^/]+)/cuda/([\d.]+)$`)

func describeCUDA(v view.View, t *Toolkit) {
	t.Version = cudaVersion(v, t).Cut(2)
	t.Flavor = cmp.Or(packagerOf(v, t.Root), NVIDIA)
	if g := hpcSDKRoot.FindStringSubmatch(t.Root); g != nil {
		t.Flavor = HPCSDK
		if math := v.Real(v.First(g[1]+"/math_libs/"+g[2], g[1]+"/math_libs")); math != "" {
			t.Parts[MathLibs] = math
			if header := v.Real(math + "/include/curand_mtgp32_kernel.h"); header != "" {
				t.Parts[CurandHeader] = header
			}
		}
	} else if t.Flavor == NVIDIA && v.IsDir(t.Root+"/targets/aarch64-linux") && v.Processor().Go == "arm64" {
		t.Flavor = Jetson
	} else if t.Flavor == NVIDIA && v.Getenv("NVIDIA_BUILD_ID") != "" {
		t.Flavor = NGC
	}
}

// cudaVersion asks the files, most reliable first. CUDA_VERSION is not among them: derived images keep a stale one.
func cudaVersion(v view.View, t *Toolkit) version.Version {
	nvcc, _ := v.Binary(t.Parts[Nvcc])
	_, cudart, _ := strings.Cut(path.Base(t.Parts[Cudart]), ".so.")
	candidates := []version.Version{
		tool.CUDAHeaderVersion(v, t.Dir(CUDAHeaders)),
		version.Find(nvcc.Version),
		version.Find(v.Text(t.Root + "/version.json")),
		version.Find(v.Text(t.Root + "/version.txt")),
	}
	if full := version.Find(cudart); len(full) > 2 {
		candidates = append(candidates, full)
	}
	for _, info := range v.Glob(path.Dir(strings.TrimSuffix(t.Root, "/cu13")) + "/nvidia_cuda_runtime*.dist-info") {
		candidates = append(candidates, version.Find(path.Base(info)[strings.Index(path.Base(info), "-")+1:]))
	}
	if _, named, ok := strings.Cut(path.Base(t.Root), "cuda-"); ok {
		candidates = append(candidates, version.Find(named))
	}
	for _, candidate := range candidates {
		if len(candidate) >= 2 {
			return candidate
		}
	}
	return version.Find(cudart).Cut(1)
}
