package cmake

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/version"
)

// condition evaluates the arguments of if() in CMake's passes: parentheses, unary tests, comparisons, NOT, then AND and OR.
func (p *Project) condition(written []argument) (bool, error) {
	args, err := p.expandAll(written)
	if err != nil {
		return false, err
	}
	if len(args) > 1000 {
		return false, p.outside("a condition is too long")
	}
	c := &conditional{p: p}
	result := c.evaluate(args)
	return result, c.err
}

type conditional struct {
	p   *Project
	err error
}

func (a argument) is(keyword string) bool { return a.quoting == unquoted && a.text == keyword }

func truth(value bool) argument {
	if value {
		return argument{"1", quoted}
	}
	return argument{"0", quoted}
}

func (c *conditional) evaluate(args []argument) bool {
	for {
		closing := slices.IndexFunc(args, func(a argument) bool { return a.is(")") })
		opening := closing
		for opening >= 0 && !args[opening].is("(") {
			opening--
		}
		if opening < 0 {
			break
		}
		args = slices.Replace(args, opening, closing+1, truth(c.evaluate(slices.Clone(args[opening+1:closing]))))
	}
	for i := 0; i+1 < len(args); i++ {
		if result, ok := c.unary(args[i], args[i+1].text); ok {
			args = slices.Replace(args, i, i+2, truth(result))
		}
	}
	for i := 0; i+2 < len(args); {
		if result, ok := c.binary(args[i], args[i+1], args[i+2]); ok {
			args = slices.Replace(args, i, i+3, truth(result))
		} else {
			i++
		}
	}
	if len(args) == 2 && args[0].is("MATCHES") { // the left side was an empty variable
		return false
	}
	for i := len(args) - 2; i >= 0; i-- {
		if args[i].is("NOT") {
			args = slices.Replace(args, i, i+2, truth(!c.isTrue(args[i+1])))
		}
	}
	for len(args) >= 3 && (args[1].is("AND") || args[1].is("OR")) {
		left, right := c.isTrue(args[0]), c.isTrue(args[2])
		args = slices.Replace(args, 0, 3, truth(left && right || args[1].is("OR") && (left || right)))
	}
	if len(args) > 1 {
		c.err = cmp.Or(c.err, c.p.outside("if(%s) is outside the evaluated subset", strings.Join(texts(args), " ")))
	}
	return len(args) == 1 && c.isTrue(args[0])
}

func (c *conditional) known(value string) string {
	c.err = cmp.Or(c.err, c.p.needKnown(value), c.p.spend(0, len(value)))
	return value
}

func (c *conditional) isTrue(arg argument) bool {
	if number, err := strconv.ParseFloat(c.known(arg.text), 64); err == nil {
		return number != 0
	}
	if slices.Contains([]string{"ON", "YES", "TRUE", "Y"}, strings.ToUpper(arg.text)) {
		return true
	}
	return IsTrue(arg.text) && arg.quoting == unquoted && IsTrue(c.known(c.p.Get(arg.text)))
}

// value is an operand: the variable of that name if it is unquoted and there is one, else the text.
func (c *conditional) value(arg argument) string {
	if value, set := c.p.Lookup(arg.text); set && arg.quoting == unquoted {
		return c.known(value)
	}
	return c.known(arg.text)
}

func (c *conditional) unary(test argument, operand string) (result, ok bool) {
	if test.quoting != unquoted {
		return false, false
	}
	p := c.p
	switch test.text {
	case "EXISTS":
		if result = p.v.Exists(operand); !result {
			p.lastMissing = operand
		}
	case "IS_DIRECTORY":
		result = p.v.IsDir(operand)
	case "IS_SYMLINK":
		found, exists := p.v.Lstat(operand)
		result = exists && found.Kind == tree.Link
	case "IS_ABSOLUTE":
		result = path.IsAbs(operand)
	case "TARGET":
		result = p.targets[operand] != nil
	case "COMMAND":
		_, builtIn := builtins[strings.ToLower(operand)]
		_, defined := p.macros[strings.ToLower(operand)]
		result = builtIn || defined
	case "POLICY":
		result = true
	case "DEFINED":
		if name, isEnv := strings.CutPrefix(operand, "ENV{"); isEnv {
			_, result = p.lookupEnv(strings.TrimSuffix(name, "}"))
		} else if name, isCache := strings.CutPrefix(operand, "CACHE{"); isCache {
			_, result = p.cache[strings.TrimSuffix(name, "}")]
		} else {
			_, result = p.Lookup(operand)
		}
	default:
		return false, false
	}
	c.known(operand)
	return result, true
}

var relations = map[string][]int{"EQUAL": {0}, "LESS": {-1}, "GREATER": {1}, "LESS_EQUAL": {-1, 0}, "GREATER_EQUAL": {0, 1}}

func (c *conditional) binary(left, operator, right argument) (result, ok bool) {
	relation := relations[strings.TrimPrefix(strings.TrimPrefix(operator.text, "VERSION_"), "STR")]
	switch {
	case operator.quoting != unquoted:
		return false, false
	case operator.text == "MATCHES":
		pattern, err := regexp.Compile("(?s)" + c.known(right.text))
		if err != nil {
			c.err = cmp.Or(c.err, c.p.outside("the pattern %q is outside the evaluated subset", right.text))
			return false, true
		}
		return c.p.match(pattern, c.value(left)) != nil, true
	case operator.text == "IN_LIST":
		return slices.Contains(SplitList(c.known(c.p.Get(right.text))), c.value(left)), true
	case relation == nil:
		return false, false
	}
	a, b := c.value(left), c.value(right)
	if strings.HasPrefix(operator.text, "STR") {
		return slices.Contains(relation, strings.Compare(a, b)), true
	}
	if strings.HasPrefix(operator.text, "VERSION_") {
		return slices.Contains(relation, leadingVersion(a).Compare(leadingVersion(b))), true
	}
	x, errX := strconv.ParseFloat(leadingNumber.FindString(a), 64)
	y, errY := strconv.ParseFloat(leadingNumber.FindString(b), 64)
	return errX == nil && errY == nil && slices.Contains(relation, cmp.Compare(x, y)), true
}

var leadingNumber = regexp.MustCompile(`^-?\d+(\.\d+)?`)

func leadingVersion(text string) version.Version {
	if !leadingNumber.MatchString(text) {
		return nil
	}
	return version.Find(text)
}

// match runs a pattern and sets CMAKE_MATCH_n.
func (p *Project) match(pattern *regexp.Regexp, text string) []string {
	groups := pattern.FindStringSubmatch(text)
	for i, group := range groups {
		p.Set("CMAKE_MATCH_"+strconv.Itoa(i), group)
	}
	return groups
}
