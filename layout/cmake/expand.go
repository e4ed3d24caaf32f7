package cmake

import "strings"

var escapes = map[byte]string{'n': "\n", 't': "\t", 'r': "\r", ';': `\;`, '\n': ""}

// expandAll substitutes variables, and splits unquoted arguments as lists.
func (p *Project) expandAll(args []argument) ([]argument, error) {
	var values []argument
	for _, arg := range args {
		if arg.quoting == bracketed {
			values = append(values, arg)
			continue
		}
		text, err := p.expand(arg.text)
		if err != nil {
			return nil, err
		}
		if arg.quoting == quoted {
			values = append(values, argument{text, quoted})
			continue
		}
		for _, element := range SplitList(text) {
			values = append(values, argument{text: element})
		}
	}
	return values, p.spend(len(values), 0)
}

// spend counts work against the limits.
func (p *Project) spend(steps, bytes int) error {
	p.steps += steps
	p.bytes += bytes
	if p.steps > maxSteps || p.bytes > maxBytes || bytes > maxValue || p.depth > maxDepth {
		return p.outside("it is past the evaluator's limits")
	}
	return nil
}

func (p *Project) expand(text string) (string, error) {
	if !strings.ContainsAny(text, `$\`) {
		return text, p.spend(0, len(text))
	}
	type reference struct {
		start int
		env   bool
	}
	var out []byte
	var open []reference
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			if replacement, special := escapes[text[i]]; special {
				out = append(out, replacement...)
			} else {
				out = append(out, text[i])
			}
		case strings.HasPrefix(text[i:], "${"), strings.HasPrefix(text[i:], "$ENV{"):
			open = append(open, reference{start: len(out), env: text[i+1] == 'E'})
			i += strings.IndexByte(text[i:], '{')
		case c == '}' && len(open) > 0:
			last := open[len(open)-1]
			name := string(out[last.start:])
			value := p.Get(name)
			if last.env {
				value, _ = p.lookupEnv(name)
			} else if strings.Contains(name, opaque) {
				value = opaque
			}
			out, open = append(out[:last.start], value...), open[:len(open)-1]
			if len(out) > maxValue {
				return "", p.spend(0, len(out))
			}
			p.bytes += len(value)
		default:
			out = append(out, c)
		}
	}
	return string(out), p.spend(0, len(out))
}

func texts(args []argument) []string {
	values := make([]string, len(args))
	for i, arg := range args {
		values[i] = arg.text
	}
	return values
}
