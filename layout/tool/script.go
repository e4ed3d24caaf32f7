// Package tool models single programs: what nvcc, clang, hipconfig, a wrapper script or the loader would do on a system.
package tool

import (
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gpuroot/gpuroot/layout/view"
)

// Limits on following scripts.
const (
	maxWrappers = 8
	maxSteps    = 2000
	maxValue    = 64 << 10
)

// Command is the program that runs in the end, once wrapper scripts have been followed.
type Command struct {
	Path string   // as it is invoked
	Args []string // what the wrappers add
	Env  view.Env // what the wrappers export
}

// Follow finds out what running name leads to. It reports false if that is not a binary: the file cannot be run,
// a wrapper exits first, or, with a doubt, a script does more than this model follows.
func Follow(v view.View, name string) (Command, bool) {
	command := Command{Path: name, Env: view.Env{}}
	for range maxWrappers {
		if !v.IsProgram(command.Path) {
			return command, false
		}
		if path.Base(v.Real(command.Path)) == "ccache" {
			command.Path = behindCcache(v, path.Base(command.Path))
			continue
		}
		if _, isBinary := v.Binary(command.Path); isBinary {
			return command, true
		}
		next, err := runScript(v.WithEnv(command.Env), command.Path)
		if errors.Is(err, errOutside) {
			v.Doubt("%s is a script that does more than start another program", command.Path)
		}
		if err != nil {
			return command, false
		}
		v.Note("%s is a wrapper for %s", command.Path, next.Path)
		command = Command{Path: next.Path, Args: append(next.Args, command.Args...), Env: command.Env.With(next.Env)}
	}
	return command, false
}

func behindCcache(v view.View, name string) string {
	for _, dir := range v.PathList("PATH") {
		if candidate := dir + "/" + name; v.IsProgram(candidate) && path.Base(v.Real(candidate)) != "ccache" {
			return candidate
		}
	}
	return ""
}

var (
	errOutside = errors.New("outside the subset")
	errExits   = errors.New("the script starts nothing")
)

// script follows assignments and simple conditions up to the command that is handed "$@". It runs nothing.
type script struct {
	v        view.View
	name     string
	vars     view.Env
	exported view.Env
	steps    int
	started  *Command
}

func runScript(v view.View, name string) (Command, error) {
	text := v.Text(name)
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") && !strings.Contains(first+" ", "sh ") {
		return Command{}, errOutside
	}
	if strings.Count(text, "(")+strings.Count(text, "{") > maxSteps {
		return Command{}, errOutside
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), name)
	if err != nil {
		return Command{}, errOutside
	}
	s := &script{v: v, name: name, vars: view.Env{}, exported: view.Env{}}
	if err := s.run(file.Stmts); err != nil {
		return Command{}, err
	}
	if s.started == nil {
		return Command{}, errExits
	}
	return *s.started, nil
}

func (s *script) run(statements []*syntax.Stmt) error {
	for _, statement := range statements {
		if s.started != nil {
			return nil
		}
		if s.steps++; s.steps > maxSteps {
			return errOutside
		}
		var err error
		switch command := statement.Cmd.(type) {
		case *syntax.CallExpr:
			err = s.call(command, len(statement.Redirs) > 0)
		case *syntax.DeclClause:
			err = s.assign(command.Args, command.Variant.Value == "export")
		case *syntax.IfClause:
			err = s.branch(command)
		default:
			err = errOutside
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *script) assign(assignments []*syntax.Assign, export bool) error {
	for _, assignment := range assignments {
		if assignment.Name == nil || assignment.Array != nil || assignment.Append {
			return errOutside
		}
		name := assignment.Name.Value
		if !assignment.Naked {
			value, err := s.word(assignment.Value)
			if err != nil {
				return err
			}
			s.vars[name] = value
		}
		if _, inherited := s.v.WithEnv(s.exported).LookupEnv(name); export || inherited {
			s.exported[name] = s.get(name)
		}
	}
	return nil
}

func (s *script) call(call *syntax.CallExpr, redirected bool) error {
	if err := s.assign(call.Assigns, len(call.Args) > 0); err != nil || len(call.Args) == 0 {
		return err
	}
	words, forwards, err := s.words(call.Args)
	if err != nil {
		return err
	}
	if len(words) > 0 && words[0] == "exec" {
		words = words[1:]
	}
	if len(words) > 1 && slices.Contains([]string{"ccache", "sccache"}, path.Base(words[0])) {
		words = words[1:]
	}
	switch {
	case len(words) == 0 || strings.HasPrefix(words[0], "-"):
		return errOutside
	case words[0] == "exit":
		return errExits
	case words[0] == "set" && !forwards, words[0] == ":":
		return nil
	case words[0] == "echo" && redirected && !strings.Contains(strings.Join(words, " "), "#$"):
		return nil // a message, and not an imitation of the lines that CMake reads from nvcc
	case forwards:
		s.started = &Command{Path: s.v.WithEnv(s.exported).Which(words[0]), Args: words[1:], Env: s.exported}
		return nil
	}
	return errOutside
}

func (s *script) branch(clause *syntax.IfClause) error {
	for ; clause != nil; clause = clause.Else {
		if len(clause.Cond) == 0 {
			return s.run(clause.Then)
		}
		holds, err := s.condition(clause.Cond)
		if err != nil {
			return err
		}
		if holds {
			return s.run(clause.Then)
		}
	}
	return nil
}

func (s *script) condition(statements []*syntax.Stmt) (bool, error) {
	call, ok := statements[0].Cmd.(*syntax.CallExpr)
	if !ok || len(statements) > 1 {
		return false, errOutside
	}
	words, forwards, err := s.words(call.Args)
	if err != nil || forwards {
		return false, errOutside
	}
	var holds bool
	tests := map[string]func(string) bool{
		"-x": s.v.IsProgram, "-e": s.v.Exists, "-f": s.v.IsFile, "-d": s.v.IsDir,
		"-z": func(text string) bool { return text == "" }, "-n": func(text string) bool { return text != "" },
	}
	switch {
	case len(words) == 4 && words[0] == "[" && tests[words[1]] != nil:
		holds = tests[words[1]](words[2])
	case len(words) == 2 && words[1] == "--version":
		holds = s.v.WithEnv(s.exported).Which(words[0]) != ""
	default:
		return false, errOutside
	}
	return holds != statements[0].Negated, nil
}

// words expands a command's words, and reports whether the script's own arguments are among them.
func (s *script) words(args []*syntax.Word) (words []string, forwards bool, err error) {
	for _, arg := range args {
		var source strings.Builder
		if err := syntax.NewPrinter().Print(&source, arg); err != nil {
			return nil, false, errOutside
		}
		if slices.Contains([]string{"$@", "${@}", "$*", "${*}"}, strings.Trim(source.String(), `"`)) {
			forwards = true
			continue
		}
		word, err := s.word(arg)
		if err != nil {
			return nil, false, err
		}
		if strings.ContainsAny(source.String(), `"'`) {
			words = append(words, word)
		} else {
			words = append(words, strings.Fields(word)...)
		}
	}
	return words, forwards, nil
}

func (s *script) word(word *syntax.Word) (string, error) {
	if word == nil {
		return "", nil
	}
	plain := !strings.HasPrefix(word.Lit(), "~")
	syntax.Walk(word, func(node syntax.Node) bool {
		switch part := node.(type) {
		case *syntax.ProcSubst, *syntax.ArithmExp:
			plain = false
		case *syntax.ParamExp:
			s.steps++
			plain = plain && part.Repl == nil && part.Param != nil && !strings.ContainsAny(part.Param.Value[:1], "123456789#")
		}
		return plain
	})
	if !plain || s.steps > maxSteps {
		return "", errOutside
	}
	value, err := expand.Literal(&expand.Config{Env: expand.FuncEnviron(s.get), CmdSubst: s.substitute}, word)
	if err != nil || len(value) > maxValue {
		return "", errOutside
	}
	return value, nil
}

func (s *script) get(name string) string {
	if value, ok := s.vars[name]; ok {
		return value
	}
	if name == "0" || name == "BASH_SOURCE" {
		return s.name
	}
	if name == "IFS" {
		return ""
	}
	return s.v.Getenv(name)
}

// substitute answers the commands with which scripts find their own folder.
func (s *script) substitute(w io.Writer, substitution *syntax.CmdSubst) error {
	if len(substitution.Stmts) != 1 {
		return errOutside
	}
	command := substitution.Stmts[0].Cmd
	if both, ok := command.(*syntax.BinaryCmd); ok && both.Op == syntax.AndStmt {
		command = both.X.Cmd // cd DIR && pwd
	}
	call, ok := command.(*syntax.CallExpr)
	if !ok {
		return errOutside
	}
	words, _, err := s.words(call.Args)
	if err != nil || len(words) < 2 {
		return errOutside
	}
	answers := map[string]func(string) string{
		"dirname": path.Dir, "basename": path.Base, "cd": path.Clean, "realpath": s.v.Real, "readlink -f": s.v.Real,
	}
	answer := answers[strings.TrimSuffix(strings.Join(words[:len(words)-1], " "), " --")]
	if answer == nil {
		return errOutside
	}
	_, err = io.WriteString(w, answer(words[len(words)-1]))
	return err
}
