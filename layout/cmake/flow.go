package cmake

import (
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
)

// These unwind the evaluator as the commands of their names do.
var (
	errReturn   = errors.New("return")
	errBreak    = errors.New("break")
	errContinue = errors.New("continue")
)

// macro is a macro or a function that a package file defined.
type macro struct {
	params     []string
	body       []command
	isFunction bool
}

// include evaluates a file in the current scope.
func (p *Project) include(file string) error {
	outerFile, outerDir := p.Get("CMAKE_CURRENT_LIST_FILE"), p.Get("CMAKE_CURRENT_LIST_DIR")
	p.Set("CMAKE_CURRENT_LIST_FILE", file)
	p.Set("CMAKE_CURRENT_LIST_DIR", path.Dir(file))
	defer func() {
		p.Set("CMAKE_CURRENT_LIST_FILE", outerFile)
		p.Set("CMAKE_CURRENT_LIST_DIR", outerDir)
	}()
	source, recorded := p.v.Content(file)
	if !recorded {
		return p.outside("its text is not known")
	}
	if err := p.spend(0, len(source)); err != nil {
		return err
	}
	commands, err := parse(string(source))
	if err != nil {
		return p.outside("%v", err)
	}
	if err := p.run(commands); !errors.Is(err, errReturn) {
		return err
	}
	return nil
}

var blockEnds = map[string]string{"if": "endif", "foreach": "endforeach", "macro": "endmacro", "function": "endfunction", "while": "endwhile"}

func (p *Project) run(commands []command) error {
	p.depth++
	defer func() { p.depth-- }()
	for i := 0; i < len(commands); i++ {
		length := 1
		if _, opensBlock := blockEnds[commands[i].name]; opensBlock {
			if length = blockLength(commands[i:]); length < 0 {
				return p.outside("%s() is not closed", commands[i].name)
			}
		}
		if err := p.spend(1+length/16, 0); err != nil {
			return err
		}
		if err := p.execute(commands[i : i+length]); err != nil {
			return err
		}
		i += length - 1
	}
	return nil
}

// blockLength counts the commands from one that opens a block to the one that closes it, or returns -1.
func blockLength(commands []command) int {
	depth := 0
	for i, c := range commands {
		switch c.name {
		case commands[0].name:
			depth++
		case blockEnds[commands[0].name]:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return -1
}

// execute runs one command, or one block with its closing command.
func (p *Project) execute(block []command) error {
	name := block[0].name
	if name == "if" {
		return p.branch(block)
	}
	expanded, err := p.expandAll(block[0].args)
	if err != nil {
		return err
	}
	args := texts(expanded)
	switch defined, isDefined := p.macros[name]; {
	case len(block) > 1 && len(args) > 0 && name == "foreach":
		return p.loop(args, block[1:len(block)-1])
	case len(block) > 1 && len(args) > 0 && name != "while":
		p.macros[strings.ToLower(args[0])] = macro{params: args[1:], body: block[1 : len(block)-1], isFunction: name == "function"}
		return nil
	case isDefined:
		return p.call(defined, args)
	}
	b, known := builtins[name]
	if !known || len(args) < b.minArgs {
		return p.outside("%s() is outside the evaluated subset", name)
	}
	if !b.passesUnknown {
		if err := p.needKnown(args...); err != nil {
			return err
		}
	}
	return b.run(p, args)
}

func (p *Project) branch(block []command) error {
	start, depth := 0, 0
	for i, c := range block {
		if c.name == "if" {
			depth++
		}
		if i > 0 && depth == 1 && (c.name == "elseif" || c.name == "else" || c.name == "endif") {
			taken, err := true, error(nil)
			if block[start].name != "else" {
				taken, err = p.condition(block[start].args)
			}
			if err != nil {
				return err
			}
			if taken {
				return p.run(block[start+1 : i])
			}
			start = i
		}
		if c.name == "endif" {
			depth--
		}
	}
	return nil
}

func (p *Project) loop(args []string, body []command) error {
	items := args[1:]
	if err := p.needKnown(items...); err != nil {
		return err
	}
	if len(items) > 0 && (items[0] == "RANGE" || slices.Contains(items, "ZIP_LISTS")) {
		return p.outside("this form of foreach() is outside the evaluated subset")
	}
	if len(items) > 0 && items[0] == "IN" {
		groups := groupArgs(items[1:], "LISTS", "ITEMS")
		items = nil
		for _, list := range groups["LISTS"] {
			items = append(items, SplitList(p.Get(list))...)
			if err := p.spend(len(items), 0); err != nil {
				return err
			}
		}
		items = append(items, groups["ITEMS"]...)
	}
	defer p.Set(args[0], p.Get(args[0]))
	for _, item := range items {
		p.Set(args[0], item)
		if err := p.run(body); errors.Is(err, errBreak) {
			break
		} else if err != nil && !errors.Is(err, errContinue) {
			return err
		}
	}
	return nil
}

func (p *Project) call(m macro, args []string) error {
	if len(args) < len(m.params) {
		return p.fail(Fatal, "", "a macro or function was invoked with too few arguments")
	}
	bound := map[string]string{"ARGC": strconv.Itoa(len(args)), "ARGV": strings.Join(args, ";"), "ARGN": strings.Join(args[len(m.params):], ";")}
	for i, arg := range args {
		bound["ARGV"+strconv.Itoa(i)] = arg
		if i < len(m.params) {
			bound[m.params[i]] = arg
		}
	}
	if !m.isFunction {
		body, err := p.substituted(m.body, bound)
		if err != nil {
			return err
		}
		return p.run(body)
	}
	if err := p.spend(len(p.vars)/16, 0); err != nil {
		return err
	}
	p.parents = append(p.parents, p.vars)
	p.vars = maps.Clone(p.vars)
	maps.Copy(p.vars, bound)
	err := p.run(m.body)
	p.vars, p.parents = p.parents[len(p.parents)-1], p.parents[:len(p.parents)-1]
	if errors.Is(err, errReturn) {
		return nil
	}
	return err
}

// substituted replaces a macro's parameters as text, since they are not variables.
func (p *Project) substituted(body []command, bound map[string]string) ([]command, error) {
	var pairs []string
	for name, value := range bound {
		pairs = append(pairs, "${"+name+"}", value)
	}
	replacer := strings.NewReplacer(pairs...)
	body = slices.Clone(body)
	for i := range body {
		body[i].args = slices.Clone(body[i].args)
		for j, arg := range body[i].args {
			if err := p.spend(1, strings.Count(arg.text, "${")*len(bound["ARGV"])); err != nil {
				return nil, err
			}
			if arg.quoting != bracketed {
				body[i].args[j].text = replacer.Replace(arg.text)
			}
		}
	}
	return body, nil
}
