package sif

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gpuroot/gpuroot/images/tree"
)

const (
	startingPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	maxValue     = 64 << 10
	maxNesting   = 2000
	maxSourced   = 32
)

// Env works out the variables that the scripts in /.singularity.d/env export. It runs nothing: it follows assignments
// and sourced files, and returns the lines of the image's own scripts that do more, which it passes over.
func Env(files *tree.Tree) (env, passedOver []string) {
	e := &evaluator{files: files, vars: map[string]string{"PATH": startingPath}, exported: map[string]bool{"PATH": true}}
	scripts, _ := fs.Glob(files, ".singularity.d/env/*.sh") // the pattern is well-formed
	for _, script := range scripts {
		// The others are Apptainer's own, and set up prompts and apps.
		if strings.Contains(script, "docker") || strings.Contains(script, "environment") || !strings.ContainsAny(script[len(".singularity.d/env/"):][:1], "09") {
			e.source(script)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(e.exported)) {
		env = append(env, name+"="+e.vars[name])
	}
	return env, e.passedOver
}

type evaluator struct {
	files      *tree.Tree
	vars       map[string]string
	exported   map[string]bool
	sourced    int
	passedOver []string
}

func (e *evaluator) source(name string) {
	text, err := fs.ReadFile(e.files, strings.TrimPrefix(name, "/"))
	var script *syntax.File
	if e.sourced++; err == nil && e.sourced <= maxSourced && strings.Count(string(text), "(")+strings.Count(string(text), "{") <= maxNesting {
		script, err = syntax.NewParser().Parse(strings.NewReader(string(text)), name)
	}
	if script == nil || err != nil {
		e.passedOver = append(e.passedOver, name)
		return
	}
	for _, statement := range script.Stmts {
		if !e.follow(statement.Cmd) {
			e.passedOver = append(e.passedOver, name+":"+statement.Pos().String())
		}
	}
}

func (e *evaluator) follow(command syntax.Command) bool {
	switch c := command.(type) {
	case *syntax.DeclClause:
		return e.assign(c.Args, c.Variant.Value == "export")
	case *syntax.CallExpr:
		if len(c.Args) == 2 && (c.Args[0].Lit() == "." || c.Args[0].Lit() == "source") {
			name, ok := e.word(c.Args[1])
			if ok {
				e.source(name)
			}
			return ok
		}
		return len(c.Args) == 0 && e.assign(c.Assigns, false)
	}
	return false
}

func (e *evaluator) assign(assignments []*syntax.Assign, export bool) bool {
	for _, assignment := range assignments {
		value, ok := e.word(assignment.Value)
		if !ok || assignment.Name == nil {
			return false
		}
		if !assignment.Naked {
			e.vars[assignment.Name.Value] = value
		}
		if export {
			e.exported[assignment.Name.Value] = true
		}
	}
	return true
}

func (e *evaluator) word(word *syntax.Word) (string, bool) {
	if word == nil {
		return "", true
	}
	references, plain := 0, true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch part := node.(type) {
		case *syntax.ProcSubst, *syntax.CmdSubst:
			plain = false
		case *syntax.ParamExp:
			references++
			plain = plain && part.Repl == nil
		}
		return plain
	})
	if !plain || references > maxSourced {
		return "", false
	}
	value, err := expand.Literal(&expand.Config{Env: expand.FuncEnviron(func(name string) string { return e.vars[name] })}, word)
	return value, err == nil && len(value) <= maxValue
}
