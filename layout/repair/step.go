// Package repair holds the steps that a plan is made of, the rules that every step must keep,
// and the measures that can be taken for a toolkit. Which of them help is for the planner to find out.
package repair

import (
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Action is what a [Step] does.
type Action int

// The actions. A variable is never unset, since a Dockerfile cannot do that.
const (
	MakeLink Action = iota
	AddFile
	SetVariable
	PrependToVariable
	DropFromVariable
)

// Step is one change.
type Step struct {
	Action Action
	Name   string // a path or a variable
	Value  string // a link's target, a file's text, a variable's value, or one entry of it
	// Result is the whole value of the variable, or text of the file, after the step. [Take] fills it in.
	Result string
}

// Link makes a symbolic link. [Take] writes the absolute target as a relative one.
func Link(name, target string) Step { return Step{Action: MakeLink, Name: name, Value: target} }

// Set gives a variable a value, which may be empty.
func Set(name, value string) Step { return Step{Action: SetVariable, Name: name, Value: value} }

// IsVariable reports whether the step changes the environment and not the files.
func (s Step) IsVariable() bool { return s.Action >= SetVariable }

// Meta describes the file or link that the step adds.
func (s Step) Meta() tree.Meta {
	if s.Action == MakeLink {
		return tree.NewLink(s.Value).Meta
	}
	return tree.Meta{Kind: tree.File, Mode: 0o644, Size: int64(len(s.Result))}
}

// StepJSON is a step as reports give it: a link, a file, or a variable with its whole new value.
type StepJSON struct {
	Link   string  `json:"link,omitempty"`
	Target string  `json:"target,omitempty"`
	File   string  `json:"file,omitempty"`
	Text   string  `json:"text,omitempty"`
	Env    string  `json:"env,omitempty"`
	Value  *string `json:"value,omitempty"`
}

// MarshalJSON writes a [StepJSON].
func (s Step) MarshalJSON() ([]byte, error) {
	switch s.Action {
	case MakeLink:
		return json.Marshal(StepJSON{Link: s.Name, Target: s.Value})
	case AddFile:
		return json.Marshal(StepJSON{File: s.Name, Text: s.Result})
	default:
		return json.Marshal(StepJSON{Env: s.Name, Value: &s.Result})
	}
}

// Rank orders measures from the most wanted to the least.
type Rank int

// The ranks. Variables come late since sudo and ssh lose them.
const (
	RootLink Rank = iota
	InnerLink
	ConfigFile
	SearchPath
	Variable
)

// Measure is a few steps that make sense only together.
type Measure struct {
	Title string
	Rank  Rank
	Steps []Step
	// Serves is set where a measure for another kind of toolkit could change the same variable.
	Serves toolkit.Kind
}

// Same reports whether two measures take the same steps.
func (m Measure) Same(other Measure) bool { return slices.Equal(m.Steps, other.Steps) }

// Like reports whether two measures do the same job, perhaps for roots of different shapes.
func (m Measure) Like(other Measure) bool {
	return m.Rank == other.Rank && m.Serves == other.Serves && (m.Rank == RootLink && m.Title == other.Title || m.Steps[0].Name == other.Steps[0].Name)
}

// Nowhere is the folder to keep within that allows variables and no file.
const Nowhere = "/dev/null"

// Take takes measures on an overlay of a system. It returns each one's steps as they were taken: under resolved parents,
// with relative targets and whole values. It refuses a step that would overwrite anything but a dangling link,
// claim a name that is not recorded, or, if within is set, touch a file outside that folder.
func Take(system view.System, measures []Measure, within string) (view.System, [][]Step, error) {
	editor := system.Tree.Edit()
	system.Tree, system.Env = editor.Tree(), system.Env.With(nil)
	taken := make([][]Step, len(measures))
	added := map[string]string{}
	for i, measure := range measures {
		for _, step := range measure.Steps {
			var err error
			switch v := view.New(system); {
			case step.IsVariable():
				step.Result = step.applyTo(v.Getenv(step.Name))
				system.Env[step.Name] = step.Result
			case within == Nowhere || within != "" && !view.Under(step.Name, within):
				err = fmt.Errorf("%s is outside %s", step.Name, within)
			case step.Action == AddFile && added[step.Name] != "": // two measures share one configuration file
				step.Result = added[step.Name] + step.Value
				_, err = editor.Put(step.Name, tree.NewFile(step.Meta(), []byte(step.Result)))
			default:
				step, err = place(v, editor, step)
			}
			if err != nil {
				return system, nil, err
			}
			if step.Action == AddFile {
				added[step.Name] = step.Result
			}
			taken[i] = append(taken[i], step)
		}
	}
	return system, taken, nil
}

func (s Step) applyTo(old string) string {
	if s.Action == SetVariable {
		return s.Value
	}
	entries := slices.DeleteFunc(strings.Split(old, ":"), func(entry string) bool { return entry == s.Value || old == "" })
	if s.Action == PrependToVariable {
		entries = slices.Insert(entries, 0, s.Value)
	}
	return strings.Join(entries, ":")
}

func place(v view.View, editor *tree.Editor, step Step) (Step, error) {
	if v.Exists(step.Name) || len(v.Doubts()) > 0 {
		return step, fmt.Errorf("%s is taken, or not known to be free", step.Name)
	}
	for dir := path.Dir(step.Name); !v.Exists(dir); dir = path.Dir(dir) {
		if _, dangles := v.Lstat(dir); dangles {
			return step, fmt.Errorf("%s is below the dangling link %s", step.Name, dir)
		}
	}
	parent, _ := v.Tree.Resolve(path.Dir(step.Name)) // where it is missing, this is where it will be made
	step.Name = path.Join(parent.Path, path.Base(step.Name))
	var node *tree.Node
	if step.Action == MakeLink {
		if relative, err := filepath.Rel(parent.Path, step.Value); err == nil {
			step.Value = relative
		}
		node = tree.New(step.Meta())
	} else {
		step.Result = step.Value
		node = tree.NewFile(step.Meta(), []byte(step.Result))
	}
	_, err := editor.Put(step.Name, node)
	return step, err
}
