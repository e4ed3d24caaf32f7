package cmake

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func (p *Project) list(args []string) error {
	name, operands := args[1], args[2:]
	items := SplitList(p.Get(name))
	if err := p.spend(len(items)/16, len(p.Get(name))); err != nil {
		return err
	}
	if args[0] != "APPEND" && args[0] != "PREPEND" {
		if err := p.needKnown(append(operands, p.Get(name))...); err != nil {
			return err
		}
	}
	switch {
	case args[0] == "APPEND":
		items = append(items, operands...)
	case args[0] == "PREPEND":
		items = slices.Concat(operands, items)
	case args[0] == "REMOVE_ITEM", args[0] == "REMOVE_DUPLICATES":
		dropped := map[string]bool{}
		for _, operand := range operands {
			dropped[operand] = true
		}
		items = slices.DeleteFunc(items, func(item string) bool {
			drop := dropped[item]
			dropped[item] = drop || args[0] == "REMOVE_DUPLICATES"
			return drop
		})
	case args[0] == "LENGTH" && len(operands) == 1:
		name, items = operands[0], []string{strconv.Itoa(len(items))}
	case args[0] == "FIND" && len(operands) == 2:
		name, items = operands[1], []string{strconv.Itoa(slices.Index(items, operands[0]))}
	default:
		return p.outside("list(%s) is outside the evaluated subset", args[0])
	}
	p.Set(name, strings.Join(items, ";"))
	return nil
}

var (
	stringFunctions = map[string]func(string) string{"TOUPPER": strings.ToUpper, "TOLOWER": strings.ToLower, "STRIP": strings.TrimSpace}
	backReference   = regexp.MustCompile(`\\(\d)`)
)

func (p *Project) string(args []string) error {
	var name, result string
	switch function := stringFunctions[args[0]]; {
	case function != nil && len(args) == 3:
		name, result = args[2], function(args[1])
	case args[0] == "APPEND":
		name, result = args[1], p.Get(args[1])+strings.Join(args[2:], "")
	case args[0] == "CONCAT":
		name, result = args[1], strings.Join(args[2:], "")
	case args[0] == "REPLACE" && len(args) >= 4 && args[1] != "":
		input := strings.Join(args[4:], "")
		if err := p.spend(0, strings.Count(input, args[1])*len(args[2])); err != nil {
			return err
		}
		name, result = args[3], strings.ReplaceAll(input, args[1], args[2])
	case args[0] == "REGEX" && len(args) >= 5:
		var err error
		if name, result, err = p.regex(args[1], args[2], args[3:]); err != nil {
			return err
		}
	default:
		return p.outside("string(%s) is outside the evaluated subset", args[0])
	}
	if strings.Contains(strings.Join(args, ""), opaque) {
		result = opaque
	}
	p.Set(name, result)
	return p.spend(0, len(result))
}

func (p *Project) regex(mode, source string, rest []string) (name, result string, err error) {
	pattern, err := regexp.Compile("(?s)" + source)
	input := strings.Join(rest[1:], "")
	switch {
	case err != nil:
	case mode == "MATCH":
		if groups := p.match(pattern, input); groups != nil {
			result = groups[0]
		}
		return rest[0], result, nil
	case mode == "MATCHALL":
		return rest[0], strings.Join(pattern.FindAllString(input, -1), ";"), nil
	case mode == "REPLACE":
		input = strings.Join(rest[2:], "")
		if err := p.spend(0, len(input)*len(rest[0])); err != nil {
			return "", "", err
		}
		return rest[1], pattern.ReplaceAllString(input, backReference.ReplaceAllString(strings.ReplaceAll(rest[0], "$", "$$"), "$${$1}")), nil
	}
	return "", "", p.outside("string(REGEX %s %q) is outside the evaluated subset", mode, source)
}
