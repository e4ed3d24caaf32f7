package tool

import (
	"cmp"
	"path"
	"strings"

	"github.com/gpuroot/gpuroot/layout/view"
)

// Hipconfig is what ROCm's hipconfig prints.
type Hipconfig struct {
	ROCmPath  string
	ClangPath string
	Platform  string
}

// RunHipconfig models hipconfig invoked as name. It reports false if that prints nothing.
func RunHipconfig(v view.View, name string) (Hipconfig, bool) {
	if !v.IsProgram(name) {
		return Hipconfig{}, false
	}
	script := view.New(v.System).Text(name)
	// From ROCm 5 it only starts a second script, which it looks for beside a link and not beside the link's target.
	if strings.Contains(script, "perl") && v.Which("perl") == "" || strings.Contains(script, "dirname(__FILE__)") && !v.Exists(name+".pl") {
		return Hipconfig{}, false
	}
	or := func(variable, fallback string) string {
		if value, set := v.LookupEnv(variable); set {
			return value
		}
		return fallback
	}
	hip := or("HIP_PATH", path.Dir(path.Dir(v.Real(name))))
	rocm := "/opt/rocm"
	if hip == "/usr" || v.Exists(hip+"/bin/rocm_agent_enumerator") {
		rocm = hip
	} else if v.Exists(hip + "/../bin/rocm_agent_enumerator") {
		rocm = path.Dir(hip)
	}
	config := Hipconfig{ROCmPath: or("ROCM_PATH", rocm)}
	clangPath := v.First(config.ROCmPath + "/llvm/bin")
	if _, compiled := view.New(v.System).Binary(name); compiled { // as it is from ROCm 6
		clangPath = cmp.Or(clangPath, v.First(config.ROCmPath+"/lib/llvm/bin"))
	}
	config.ClangPath = or("HIP_CLANG_PATH", cmp.Or(clangPath, config.ROCmPath+"/bin"))
	if v.Exists(hip + "/bin/clang") {
		config.ClangPath = hip + "/bin"
	}
	// With no clang++ in sight, an nvcc makes it take the machine for an NVIDIA one.
	platform := "amd"
	if !v.IsProgram(config.ClangPath+"/clang++") && v.Which("clang++") == "" &&
		(v.IsProgram(or("CUDA_PATH", "/usr/local/cuda")+"/bin/nvcc") || v.Which("nvcc") != "") {
		platform = "nvidia"
	}
	config.Platform = or("HIP_PLATFORM", platform)
	config.Platform = cmp.Or(map[string]string{"hcc": "amd", "nvcc": "nvidia"}[config.Platform], config.Platform)
	return config, true
}
