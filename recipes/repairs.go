package recipes

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout"
	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/view"
)

// LinkMaker is the image that makes the links for a base that has no shell.
const LinkMaker = "busybox:1.37"

// lines gathers text, and the first value that could not be written.
type lines struct {
	strings.Builder

	err error
}

func (l *lines) add(format string, args ...any) { fmt.Fprintf(l, format+"\n", args...) }

func (l *lines) checked(text string, err error) string {
	if l.err == nil {
		l.err = err
	}
	return text
}

func (l *lines) sh(words ...string) string { return l.checked(shellWords(words...)) }

func (l *lines) env(settings []string) {
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		if !plainName.MatchString(name) {
			l.checked("", refuse("%q is not the name of a variable", name))
		}
		l.add("ENV %s=%s", name, l.checked(doubleQuoted(value)))
	}
}

// RepairDockerfile writes a plan as a Dockerfile.
func RepairDockerfile(base Base, plan *layout.Plan) (string, error) {
	header, err := base.howToBuild(".")
	if err != nil {
		return "", err
	}
	stages, err := repairStages(base, plan, "repaired", nil)
	return fmt.Sprintf("# %s, normalized. Build it with either of:\n# %s\n%s", comment(base.Name), strings.Join(header, "\n# "), stages), err
}

// repairStages writes the stage that is the base with the plan on top.
func repairStages(base Base, plan *layout.Plan, stage string, env []string) (string, error) {
	out := &lines{}
	files, v := plan.Files(), view.New(plan.Base)
	hasShell := base.Partial || v.IsProgram("/bin/sh") && !slices.ContainsFunc([]string{"ln", "mkdir", "cat"}, func(name string) bool { return v.Which(name) == "" })
	var copies []string
	if len(files) > 0 && !hasShell {
		out.add("# The base has no shell, so the links are made here and copied in.\nFROM %s AS links", LinkMaker)
		files, copies = staged(out, v, files)
		writeRun(out, files, func(string) bool { return false })
	}
	out.add("FROM %s AS %s", base.from(), stage)
	for _, r := range plan.Repairs {
		out.add("# %s.", comment(strings.ToUpper(r.Title[:1])+r.Title[1:]))
	}
	for _, line := range copies {
		out.add("COPY --from=links %s", line)
	}
	if len(files) > 0 && hasShell {
		if base.User != "" {
			out.add("USER 0")
		}
		writeRun(out, files, v.IsDir)
		if base.User != "" {
			out.add("USER %s", out.checked(userWord(base.User)))
		}
	}
	out.env(slices.Concat(env, plan.Env()))
	return out.String(), out.err
}

func userWord(user string) (string, error) {
	for part := range strings.SplitSeq(user, ":") {
		if !plainName.MatchString(part) {
			return "", refuse("the image's user %q is not a name that a Dockerfile can hold", user)
		}
	}
	return user, nil
}

// staged moves each step under a numbered folder that stands for its nearest existing parent, so that copying
// that folder's content changes the owner and mode of nothing in the base.
func staged(out *lines, v view.View, files []repair.Step) (moved []repair.Step, copies []string) {
	var parents []string
	for _, step := range files {
		parent := path.Dir(step.Name)
		for !v.IsDir(parent) {
			parent = path.Dir(parent)
		}
		if !slices.Contains(parents, parent) {
			parents = append(parents, parent)
			destination := out.checked(doubleQuoted(strings.TrimSuffix(parent, "/") + "/"))
			arguments, _ := json.Marshal([]string{fmt.Sprintf("/out/%d/", len(parents)), destination}) //nolint:errchkjson // strings always encode
			copies = append(copies, string(arguments))
		}
		step.Name = path.Join(fmt.Sprint("/out/", slices.Index(parents, parent)+1), strings.TrimPrefix(step.Name, parent))
		moved = append(moved, step)
	}
	return moved, copies
}

func writeRun(out *lines, files []repair.Step, exists func(dir string) bool) {
	script := &lines{}
	script.add("set -e")
	writeFiles(script, files, exists)
	end := heredocEnd("REPAIR", script.String())
	out.add("RUN <<'%s'\n%s%[1]s", end, out.checked(script.String(), script.err))
}

// writeFiles writes the shell commands that make a plan's links and files.
func writeFiles(out *lines, files []repair.Step, exists func(dir string) bool) {
	var made []string
	for _, step := range files {
		if dir := path.Dir(step.Name); !exists(dir) && !slices.Contains(made, dir) {
			made = append(made, dir)
			out.add("%s", out.sh("mkdir", "-p", dir))
		}
		if step.Action == repair.MakeLink {
			out.add("%s", out.sh("ln", "-sfn", "--", step.Value, step.Name))
		} else {
			out.add("cat >%s <<'%s'\n%s%[2]s", out.sh(step.Name), heredocEnd("TEXT", step.Result), step.Result)
		}
	}
}

// RepairScript writes a plan for a live machine as a script to source. It needs no root, and sourcing it again does no harm.
func RepairScript(plan *layout.Plan) (string, error) {
	out := &lines{}
	out.add("# Source this from sh, bash or zsh.")
	for _, r := range plan.Repairs {
		out.add("# - %s", comment(r.Title))
	}
	writeFiles(out, plan.Files(), view.New(plan.Base).IsDir)
	for _, step := range plan.Steps() {
		switch step.Action {
		case repair.PrependToVariable: // onto the value at that time, since modules may have changed it
			out.add(`case "${%s-}:" in %s:*) ;; *) export %[1]s=%[2]s"${%[1]s:+:$%[1]s}" ;; esac`, step.Name, out.sh(step.Value))
		case repair.SetVariable, repair.DropFromVariable:
			if strings.Contains(step.Name, "-") {
				return "", refuse("a shell cannot export %s; pass it to CMake with -D", step.Name)
			}
			out.add("export %s=%s", step.Name, out.sh(step.Result))
		default:
		}
	}
	return out.String(), out.err
}
