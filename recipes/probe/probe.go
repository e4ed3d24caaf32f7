// Package probe asks a system's real CMake, clang and loader what they find, so that predictions can be held against them.
package probe

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
	"github.com/gpuroot/gpuroot/recipes"
)

//go:embed probes.sh
var functions string

// Outcome is whether a kernel was compiled and linked.
type Outcome string

// The outcomes.
const (
	NotTried Outcome = ""
	Built    Outcome = "built"
	NotBuilt Outcome = "not built"
)

// Result is a real tool's answer beside the prediction.
type Result struct {
	Predicted consumer.Answer  `json:"predicted"`
	Verdict   consumer.Verdict `json:"verdict"`
	Root      string           `json:"root"`
	Kernel    Outcome          `json:"kernel,omitempty"`
	Error     string           `json:"error,omitempty"` // the tool's own words
}

// Agrees reports whether the prediction was right. One that is unknown is not wrong.
func (r Result) Agrees() bool {
	p := r.Predicted
	return p.Verdict == consumer.Unknown || p.Verdict == r.Verdict && p.Root == r.Root && (r.Kernel != NotBuilt || !p.Works())
}

// Works reports whether the real tool succeeded.
func (r Result) Works() bool { return r.Verdict == consumer.OK && r.Kernel != NotBuilt }

// Suite is the probes for a set of predictions.
type Suite struct {
	Answers   []consumer.Answer // one probe each; the tool of each must be in the system
	Inventory toolkit.Inventory
	Settings  consumer.Settings
	Defines   []string // NAME=VALUE for every CMake run
	Kernels   bool     // also compile and link a kernel wherever CMake gets as far
}

// For returns the probes for a report: one for each consumer that has a toolkit to find. notRun are those whose tool is only assumed.
func For(report *layout.Report, defines view.Env) (suite Suite, notRun []consumer.Name) {
	suite = Suite{Inventory: report.Inventory, Settings: report.Settings, Defines: defines.Settings(), Kernels: true}
	notRun = []consumer.Name{}
	for _, answer := range report.Consumers {
		switch {
		case !consumer.Concerns(answer.Name, report.Inventory):
		case answer.Assumed:
			notRun = append(notRun, answer.Name)
		default:
			suite.Answers = append(suite.Answers, answer)
		}
	}
	return suite, notRun
}

// MachineFormat is the variable that makes the script print what [Suite.Parse] reads.
const MachineFormat = "GPUROOT_PROBE_FORMAT=tsv"

// Script writes the probes as a POSIX shell script. It needs no root and no network, and writes only to a temporary folder.
func (s Suite) Script() (string, error) {
	var script strings.Builder
	var failure error
	line := func(words ...string) {
		for i, word := range words {
			quoted, err := recipes.ShellWord(word)
			if err != nil {
				failure = err
			}
			words[i] = quoted
		}
		script.WriteString(strings.Join(words, " ") + "\n")
	}
	assign := func(name, value string) {
		script.WriteString(name + "=")
		line(value)
	}
	script.WriteString(functions + "\n")
	assign("amd_arch", string(consumer.AMDArchs(s.Settings.Archs)[0]))
	assign("kernels", strconv.FormatBool(s.Kernels))
	for _, kind := range []toolkit.Kind{toolkit.CUDA, toolkit.ROCm} {
		assign("has_"+string(kind), strconv.FormatBool(consumer.OffloadsTo(kind, s.Inventory)))
	}
	anyClang := ""
	for _, llvm := range s.Inventory.Of(toolkit.LLVM) {
		anyClang = llvm.Install.Binary
	}
	assign("any_clang", anyClang)
	for i, answer := range s.Answers {
		line(append([]string{"probe", strconv.Itoa(i), string(answer.Name), answer.Tool, string(answer.Verdict), answer.Root}, s.arguments(answer)...)...)
	}
	script.WriteString("finish\n")
	return script.String(), failure
}

func (s Suite) arguments(answer consumer.Answer) []string {
	var args []string
	switch {
	case answer.Name == consumer.Loader:
		args = consumer.LoadedFiles(s.Inventory)
		for _, opening := range consumer.Openings(s.Inventory, s.Settings) {
			args = append(args, opening.Name+"="+opening.Caller)
		}
	case answer.Name.RunsInCMake():
		for _, define := range s.Defines {
			args = append(args, "-D"+define)
		}
		for _, arch := range s.Settings.Archs {
			if arch.IsNVIDIA() && answer.Name == consumer.CMakeCUDALanguage {
				args = append(args, "-DCMAKE_CUDA_ARCHITECTURES="+nvidiaNumber(arch))
			}
		}
	}
	return args
}

func nvidiaNumber(arch tool.Arch) string { return strings.TrimPrefix(string(arch), "sm_") }

// Parse reads what the script printed when it was run with [MachineFormat].
func (s Suite) Parse(output string) ([]Result, error) {
	results := make([]Result, len(s.Answers))
	for line := range strings.Lines(output) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 6)
		if len(fields) != 6 || fields[0] != "probe" {
			continue
		}
		if i, err := strconv.Atoi(fields[1]); err == nil && i >= 0 && i < len(results) {
			results[i] = Result{Verdict: consumer.Verdict(fields[2]), Root: fields[3], Kernel: Outcome(fields[4]), Error: strings.TrimSpace(fields[5])}
		}
	}
	for i, answer := range s.Answers {
		if results[i].Predicted = answer; results[i].Verdict == "" {
			return nil, fmt.Errorf("the probe for %s gave no answer: %.300s", answer.Name, output)
		}
	}
	return results, nil
}

// ResultFile is the one file of the image that [Suite.Dockerfile] builds.
const ResultFile = "results"

// Stage is the stage of that Dockerfile that runs the probes.
const Stage = "probes"

// Dockerfile runs the probes in a base, as its own user and with no network. env is added to its environment.
func (s Suite) Dockerfile(base recipes.Base, env []string) (string, error) {
	script, err := s.Script()
	if err != nil {
		return "", err
	}
	return recipes.ScriptDockerfile(base, Stage, script, append(env, MachineFormat), ResultFile)
}
