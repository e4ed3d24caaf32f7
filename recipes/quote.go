package recipes

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Text from an image or a user stays text in every language that a recipe is written in, or is refused by name.

var (
	plainName = regexp.MustCompile(`^\w[\w.+-]*$`)
	plainPath = regexp.MustCompile(`^/[\w./-]+$`)
	// plainWord needs no quotes after a command's name, although the shell library would quote its "=".
	plainWord = regexp.MustCompile(`^[\w./:=@,+-]+$`)
)

func oneLine(text string) error {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return refuse("%q has a line break or control character, which a recipe cannot hold", text)
	}
	return nil
}

// ShellWord quotes text as one word of a POSIX shell, on one line.
func ShellWord(text string) (string, error) {
	if err := oneLine(text); err != nil || plainWord.MatchString(text) {
		return text, err
	}
	return syntax.Quote(text, syntax.LangPOSIX)
}

func shellWords(words ...string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		var err error
		if quoted[i], err = ShellWord(word); err != nil {
			return "", err
		}
	}
	return strings.Join(quoted, " "), nil
}

var escapeInQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`)

// doubleQuoted writes a value as both a Dockerfile's ENV and a CMake argument take it.
func doubleQuoted(text string) (string, error) {
	return `"` + escapeInQuotes.Replace(text) + `"`, oneLine(text)
}

// checkCMakePath refuses a path that CMake would split, or that LLVM's sub-build command line would.
func checkCMakePath(name string) error {
	if at := strings.IndexAny(name, `;|[]\"$`); at >= 0 {
		return refuse("the path %q has a %c, which CMake cannot pass on; move or link the toolkit to a plainer path", name, name[at])
	}
	return oneLine(name)
}

// comment makes text safe on a comment line.
func comment(text string) string {
	if oneLine(text) != nil {
		return strconv.Quote(text)
	}
	return text
}

// heredocEnd picks a delimiter that text does not hold.
func heredocEnd(word, text string) string {
	for strings.Contains(text, word) {
		word += "_"
	}
	return word
}
