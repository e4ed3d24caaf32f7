package recipes

import (
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/toolkit"
)

// setting is one CMake cache entry.
type setting struct {
	Name, Value, Why string
}

// settings are the entries that the host runtimes read. In a bootstrap each is passed on to their sub-build.
func (r *Recipe) settings() []setting {
	var all []setting
	add := func(name, value, why string) {
		all = append(slices.DeleteFunc(all, func(s setting) bool { return s.Name == name }), setting{name, value, why})
	}
	if r.cuda != nil {
		add("CUDAToolkit_ROOT", r.cuda.Root, r.cuda.Toolkit.String())
		if r.Base.IsHost() && r.cuda.Nvcc != "" {
			add("CUDAToolkit_NVCC_EXECUTABLE", r.cuda.Nvcc, "CUDACXX from a loaded module would otherwise beat the root")
		}
		if r.Release.LegacyCUDARoot {
			add("CUDA_TOOLKIT_ROOT_DIR", r.cuda.Root, "this release's tests take --cuda-path from here")
		}
	}
	if r.rocm != nil {
		add("hsa-runtime64_ROOT", r.rocm.HSAPrefix, r.rocm.Toolkit.String())
		if r.rocm.DeviceLibsPackage != "" && r.Release.DevicePerTriple {
			add("AMDDeviceLibs_DIR", r.rocm.DeviceLibsPackage, "for the unit tests' device code")
		}
	}
	r.addPluginSettings(add)
	if r.Release.DevicePerArch {
		add("LIBOMPTARGET_DEVICE_ARCHITECTURES", r.archNames(";"), "never detected")
	}
	for _, name := range r.Base.System.Defines.Names() {
		add(name, r.Base.System.Defines[name], "yours")
	}
	return all
}

func (r *Recipe) addPluginSettings(add func(name, value, why string)) {
	why := "opened at run time, so that programs link with no driver"
	if r.LinkPlugins {
		why = "linked, as asked"
	}
	if !r.Release.PluginList {
		for _, plugin := range []struct {
			kind          toolkit.Kind
			name, library string
		}{{toolkit.CUDA, "CUDA", "LIBCUDA"}, {toolkit.ROCm, "AMDGPU", "LIBHSA"}} {
			if r.uses(plugin.kind) {
				add("LIBOMPTARGET_FORCE_DLOPEN_"+plugin.library, onOff(!r.LinkPlugins), why)
			} else {
				add("LIBOMPTARGET_BUILD_"+plugin.name+"_PLUGIN", onOff(false), "no such GPU was named")
			}
		}
		return
	}
	var plugins []string
	for _, d := range r.devices() {
		plugins = append(plugins, d.Plugin)
	}
	add("LIBOMPTARGET_PLUGINS_TO_BUILD", strings.Join(append(plugins, "host"), ";"), "")
	if r.LinkPlugins {
		plugins = nil
	}
	add("LIBOMPTARGET_DLOPEN_PLUGINS", strings.Join(plugins, ";"), why)
}

func onOff(on bool) string {
	if on {
		return "ON"
	}
	return "OFF"
}

// CMakeCache writes the initial cache for "cmake -C". It is the one that bootstraps a checkout, as the ci target holds it,
// unless the runtimes mode was asked for by name.
func (r *Recipe) CMakeCache() (string, error) {
	if r.asked == Runtimes {
		return render("runtimes.cmake", r.data())
	}
	return render("bootstrap.cmake", r.data())
}
