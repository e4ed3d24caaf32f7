package cmake

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

type quoting int

const (
	unquoted quoting = iota
	quoted
	bracketed
)

// argument is an argument as it is written, or, after expansion, one value and whether it was quoted.
type argument struct {
	text    string
	quoting quoting
}

type command struct {
	name string // in lower case
	args []argument
}

var (
	commandStart = regexp.MustCompile(`^([A-Za-z_]\w*)[ \t]*\(`)
	bracketOpen  = regexp.MustCompile(`^\[(=*)\[`)
)

func parse(source string) ([]command, error) {
	var commands []command
	rest := strings.TrimPrefix(strings.ReplaceAll(source, "\r\n", "\n"), "\ufeff")
	for {
		if rest = skipBlank(rest); rest == "" {
			return commands, nil
		}
		start := commandStart.FindStringSubmatch(rest[:min(len(rest), 256)])
		if start == nil {
			return nil, fmt.Errorf("expected a command at %.20q", rest)
		}
		args, after, err := parseArguments(rest[len(start[0]):])
		if err != nil {
			return nil, fmt.Errorf("%s: %w", start[1], err)
		}
		commands, rest = append(commands, command{name: strings.ToLower(start[1]), args: args}), after
	}
}

func skipBlank(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\n\r")
		comment, isComment := strings.CutPrefix(text, "#")
		if !isComment {
			return text
		}
		if _, after, ok := cutBracket(comment); ok {
			text = after
		} else {
			_, text, _ = strings.Cut(comment, "\n")
		}
	}
}

// cutBracket cuts [[text]] or [=[text]=] off the front. One that is never closed takes all the rest.
func cutBracket(text string) (inside, after string, ok bool) {
	if !strings.HasPrefix(text, "[") {
		return "", text, false
	}
	open := bracketOpen.FindStringSubmatch(text[:min(len(text), 256)])
	if open == nil {
		return "", text, false
	}
	inside, after, _ = strings.Cut(text[len(open[0]):], "]"+open[1]+"]")
	return strings.TrimPrefix(inside, "\n"), after, true
}

func parseArguments(text string) (args []argument, rest string, err error) {
	for depth := 0; ; {
		if text = skipBlank(text); text == "" {
			return nil, "", errors.New("a parenthesis is not closed")
		}
		if inside, after, ok := cutBracket(text); ok {
			args, text = append(args, argument{inside, bracketed}), after
			continue
		}
		switch text[0] {
		case ')', '(':
			if text[0] == '(' {
				depth++
			} else if depth--; depth < 0 {
				return args, text[1:], nil
			}
			args, text = append(args, argument{text: text[:1]}), text[1:]
		case '"':
			end := 1 + indexUnescaped(text[1:], `"`)
			if end == len(text) {
				return nil, "", errors.New("a quote is not closed")
			}
			args, text = append(args, argument{text[1:end], quoted}), text[end+1:]
		default:
			end := unquotedEnd(text)
			args, text = append(args, argument{text: text[:end]}), text[end:]
		}
	}
}

// unquotedEnd allows for the old form -Da="b c", in which the quotes are part of the value.
func unquotedEnd(text string) int {
	end := indexUnescaped(text, " \t\n\r()#\"")
	for end < len(text) && text[end] == '"' {
		end = min(len(text), end+2+indexUnescaped(text[end+1:], `"`))
		end += indexUnescaped(text[end:], " \t\n\r()#\"")
	}
	return end
}

// indexUnescaped is the index of the first of chars that no backslash precedes, or len(text).
func indexUnescaped(text, chars string) int {
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		} else if strings.IndexByte(chars, text[i]) >= 0 {
			return i
		}
	}
	return len(text)
}
