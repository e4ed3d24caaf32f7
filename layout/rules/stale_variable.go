package rules

import (
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

var staleVariable = &Rule{
	Name:     "stale-variable",
	Severity: Error,
	Cause: "A variable, a -D option, an entry of CMakeCache.txt or a clang option names a place that is gone or holds no " +
		"toolkit. Some tools stop there; CMake before 4.2 silently takes another toolkit.",
	Symptoms: []string{
		"Could not find nvcc executable in path specified by",
		"Could not find `nvcc` executable in path specified by",
		"Could not find compiler set in environment variable",
		"Could not find the compiler specified in the environment variable",
		"cannot find HIP runtime",
		"cannot find ROCm device library",
		"is set to the hipcc wrapper",
		"is not a full path to an existing compiler tool",
	},
	Fix: "Point it at the toolkit, or empty it. Delete a stale build folder.",
	explain: func(s *Survey, fault consumer.Fault) *Finding {
		if fault.Setting.Origin == 0 {
			return nil
		}
		f := found("%s leads the tools astray", fault.Setting).at(fault.Setting.Value)
		switch fault.Setting.Origin {
		case consumer.FromEnv:
			return s.repoint(f, fault.Setting.Name, fault.Kind)
		case consumer.FromCache:
			return f.advise("configure in a fresh build folder")
		default:
			return f.advise("correct or remove it")
		}
	},
	check: func(s *Survey) []*Finding {
		var findings []*Finding
		for _, kind := range []toolkit.Kind{toolkit.CUDA, toolkit.ROCm} {
			for _, name := range rootVariables[kind] {
				if value := s.Getenv(name); s.has(kind) && value != "" && !s.Exists(value) && !s.misleads(name) && !isMalformed(value) {
					findings = append(findings, s.repoint(found("%s=%s names nothing", name, value), name, kind).of(kind).only(Warning))
				}
			}
		}
		if root, set := s.Define("CUDAToolkit_ROOT"); set && s.has(toolkit.CUDA) && s.Inventory.At(s.View, toolkit.CUDA, root) == nil && !s.misleads("CUDAToolkit_ROOT") {
			findings = append(findings, found("-DCUDAToolkit_ROOT=%s names no toolkit, and CMake passes over it in silence", root).of(toolkit.CUDA))
		}
		return findings
	},
}

// BlamesSettingBeyond reports whether a finding's cause is a variable or an option that env does not have.
func (f *Finding) BlamesSettingBeyond(env view.Env) bool {
	return f.Rule == staleVariable.Name && !slices.ContainsFunc(env.Settings(), func(setting string) bool { return strings.HasPrefix(f.Message, setting+" ") })
}

var rootVariables = map[toolkit.Kind][]string{
	toolkit.CUDA: {"CUDA_HOME", "CUDA_PATH", "CUDA_ROOT", "CUDAToolkit_ROOT"},
	toolkit.ROCm: {"ROCM_PATH", "HIP_PATH", "HSA_PATH", "HIP_DEVICE_LIB_PATH", "HIP_CLANG_PATH", "LLVM_PATH", "AOMP"},
}

// misleads reports whether a consumer already fails by this setting.
func (s *Survey) misleads(name string) bool {
	return slices.ContainsFunc(s.Answers, func(a consumer.Answer) bool {
		return slices.ContainsFunc(a.Faults, func(f consumer.Fault) bool { return f.Setting.Name == name })
	})
}

// repoint offers to make a variable name the toolkit. One that names a host compiler can only be emptied.
func (s *Survey) repoint(f *Finding, name string, kind toolkit.Kind) *Finding {
	switch site := s.Sites[kind]; {
	case slices.Contains([]string{"CXX", "CUDAHOSTCXX", "NVCC_CCBIN"}, name):
		return f.try(repair.SetTo(name, ""))
	case site == nil:
		return s.lead(kind, f)
	case name == "HIP_CLANG_PATH":
		return f.try(site.RootMeasure(), repair.SetTo(name, site.Root+"/llvm/bin"))
	case name == "LLVM_PATH":
		return f.try(site.RootMeasure(), repair.SetTo(name, site.Root+"/llvm"))
	default:
		return f.try(site.RootMeasure(), site.Point(name))
	}
}
