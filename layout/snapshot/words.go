package snapshot

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const curlyQuotes = "“”‘’"

// splitWords splits a line at white space. Double quotes take Go's escapes, single quotes none, and # starts a comment.
func splitWords(line string) ([]string, error) {
	var words []string
	for {
		line = strings.TrimLeftFunc(line, unicode.IsSpace)
		if line == "" || line[0] == '#' {
			return words, nil
		}
		word, rest, err := cutWord(line)
		if err != nil {
			return nil, err
		}
		words, line = append(words, word), rest
	}
}

func cutWord(line string) (word, rest string, err error) {
	var text strings.Builder
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		switch {
		case unicode.IsSpace(r):
			return text.String(), line, nil
		case r == '"':
			quoted, err := strconv.QuotedPrefix(line)
			if err != nil {
				return "", "", errors.New(`a double quote is not closed, or a \ in it starts no escape`)
			}
			part, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
			text.WriteString(part)
			size = len(quoted)
		case r == '\'':
			part, _, closed := strings.Cut(line[1:], "'")
			if !closed {
				return "", "", errors.New("a single quote is not closed")
			}
			text.WriteString(part)
			size = len(part) + 2
		case strings.ContainsRune(curlyQuotes, r):
			return "", "", fmt.Errorf("%c is a typographic quote; use a straight one", r)
		case r == utf8.RuneError && size == 1:
			return "", "", errors.New("the line is not UTF-8; save the file as UTF-8")
		case !unicode.IsPrint(r):
			return "", "", fmt.Errorf("it has the invisible character %U; delete it, or put the word in double quotes", r)
		default:
			text.WriteString(line[:size])
		}
		line = line[size:]
	}
	return text.String(), "", nil
}

// quote writes text as one word.
func quote(text string) string {
	if text == "" || text[0] == '#' || strings.ContainsAny(text, " \"'"+curlyQuotes) || !printable(text) {
		return strconv.Quote(text)
	}
	return text
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
}
