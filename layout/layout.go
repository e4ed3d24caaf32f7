// Package layout finds the CUDA, ROCm and LLVM installs of a system, predicts what each tool will find there,
// and plans the smallest repair. It is pure: a file tree and an environment go in, and values come out.
//
// [Inspect] gives a report and [Normalize] a plan. The sub-packages hold the parts: toolkit finds installs, consumer and
// the models under it (cmake, tool) predict, rules name causes, and repair offers measures.
package layout

import (
	"github.com/gpuroot/gpuroot/layout/consumer"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/rules"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// ChoiceError is a choice that the user has to make, or one that names nothing in the image.
type ChoiceError string

func (e ChoiceError) Error() string { return string(e) }

// Options are the user's choices. The zero Options follows the image.
type Options struct {
	CUDA, ROCm   string          // a root or version, to choose among several
	CMake, Clang version.Version // predict for these versions
	Purposes     []Purpose       // none means what the image claims to be
	Require      []consumer.Name // besides those that the purposes require
	Archs        []tool.Arch
	Driver       version.Version // NVIDIA's driver on the machines that will run it

	// Within keeps every added file inside this folder, for a user who is not root.
	Within string
	// AssumeBuildTools takes a C++ compiler and make for present, since the caller will install them.
	AssumeBuildTools bool
}

var gpuKinds = []toolkit.Kind{toolkit.CUDA, toolkit.ROCm}

// study is what stays the same while a system is looked at again and again under different repairs.
type study struct {
	base      view.System
	options   Options
	inventory toolkit.Inventory
	targets   map[toolkit.Kind]toolkit.Target
	purposes  []Purpose
	required  []consumer.Name
	settings  consumer.Settings
}

func newStudy(system view.System, options Options) (*study, error) {
	v := view.New(system)
	s := &study{base: system, options: options, inventory: toolkit.Discover(system), targets: map[toolkit.Kind]toolkit.Target{}}
	s.settings = consumer.Settings{
		CMake: options.CMake, Clang: options.Clang, Archs: options.Archs, AssumeBuildTools: options.AssumeBuildTools, Kinds: []toolkit.Kind{},
	}
	for i, choice := range []string{options.CUDA, options.ROCm} {
		target, err := s.inventory.Choose(v, gpuKinds[i], choice)
		if err != nil {
			return nil, ChoiceError(err.Error())
		}
		if s.targets[gpuKinds[i]] = target; len(target.Rivals) > 0 {
			s.settings.Kinds = append(s.settings.Kinds, gpuKinds[i])
		}
	}
	if s.purposes = options.Purposes; len(s.purposes) == 0 {
		s.purposes = claimedPurposes(v, s.targets)
	}
	s.required = s.requiredConsumers()
	s.settings.MustLoad = s.mustLoad(v)
	return s, nil
}

// outcome is a system after some measures, with what the consumers and rules then say.
type outcome struct {
	*rules.Survey

	measures []repair.Measure
	steps    [][]repair.Step // of each measure, as taken
	findings []*rules.Finding
}

func (s *study) survey(system view.System, sites map[toolkit.Kind]*repair.Site) outcome {
	survey := &rules.Survey{
		View: view.New(system), Inventory: s.inventory, Settings: s.settings, Targets: s.targets, Sites: sites,
		Answers: consumer.Run(system, s.inventory, s.settings), Needed: s.neededKinds(), Driver: s.options.Driver,
	}
	return outcome{Survey: survey, findings: survey.Findings()}
}
