package snapshot

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/view"
)

// SyntaxError says which line of a snapshot is wrong, and why.
type SyntaxError struct {
	Line  int
	Cause error
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Cause) }
func (e *SyntaxError) Unwrap() error { return e.Cause }

var (
	lineEnd  = regexp.MustCompile("\r*\n|\r")
	platform = regexp.MustCompile(`^linux/[a-z0-9]+(/v\d+)?$`)
)

// Read parses a snapshot. Line ends, byte-order marks, indentation, blank lines and a Markdown fence make no difference.
func Read(r io.Reader) (*Snapshot, error) {
	raw, err := io.ReadAll(io.LimitReader(transform.NewReader(r, textunicode.BOMOverride(encoding.Nop.NewDecoder())), MaxSize+1))
	if err != nil {
		return nil, err
	}
	if len(raw) > MaxSize {
		return nil, fmt.Errorf("it is larger than %d MiB, the limit for a snapshot", MaxSize>>20)
	}
	p := &parser{snapshot: Snapshot{System: view.System{Env: view.Env{}, Defines: view.Env{}, Cache: view.Env{}}}}
	for i, line := range lineEnd.Split(string(raw), -1) {
		p.line = i + 1
		if err := p.parseLine(strings.TrimFunc(line, unicode.IsSpace)); err != nil {
			return nil, &SyntaxError{Line: p.line, Cause: err}
		}
	}
	return p.finish()
}

type parser struct {
	snapshot Snapshot
	entries  []*entry
	line     int

	fenced, started, ended, closed bool
	prose                          int // the first line before the signature that only a fence would excuse
}

func (p *parser) parseLine(line string) error {
	switch {
	case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
		p.fenced, p.closed = p.fenced || !p.started, p.closed || p.started
	case line == "" || line[0] == '#':
	case p.closed && strings.HasPrefix(line, signature):
		return errors.New("a second snapshot starts here; keep one to a file")
	case p.closed:
	case !p.started:
		return p.parseSignature(line)
	case p.ended:
		return errors.New(`there is more after "end"`)
	case line[0] == '|' || line[0] == '=':
		return p.parseText(line)
	default:
		words, err := splitWords(line)
		if err != nil {
			return err
		}
		return p.parseWords(keyword(words[0]), words[1:])
	}
	return nil
}

func (p *parser) parseSignature(line string) error {
	number, ok := strings.CutPrefix(strings.Join(strings.Fields(line), " "), signature+" ")
	if !ok {
		p.prose = cmp.Or(p.prose, p.line)
		return nil
	}
	if n, err := strconv.Atoi(number); err != nil || n < 1 {
		return fmt.Errorf("%q is not a format version", number)
	} else if n > Version {
		return fmt.Errorf("format version %d is newer than this gpuroot, which reads up to %d; upgrade gpuroot", n, Version)
	}
	p.started = true
	return nil
}

func (p *parser) parseWords(key keyword, words []string) error {
	if _, isEntry := defaultModes[key]; isEntry {
		e, err := parseEntry(key, words)
		if err == nil {
			e.line = p.line
			p.entries = append(p.entries, e)
		}
		return err
	}
	if key == kwAbsent || key == kwListed {
		return p.parseListing(key, words)
	}
	if key == kwEnd && len(words) == 0 {
		p.ended = true
		return nil
	}
	if !slices.Contains([]keyword{kwFrom, kwPlatform, kwEnv, kwDefine, kwCache}, key) {
		return fmt.Errorf("%q is not a keyword; a line starts with env, dir, link, file, program, elf or bitcode, or with | for a file's text", key)
	}
	if len(words) != 1 {
		return fmt.Errorf("%s takes one word; put a value that has spaces in double quotes", key)
	}
	switch key {
	case kwFrom:
		p.snapshot.From = words[0]
	case kwPlatform:
		if p.snapshot.Platform = words[0]; !platform.MatchString(words[0]) {
			return fmt.Errorf("%q is not a platform such as linux/amd64", words[0])
		}
	case kwEnv:
		return setOnce(p.snapshot.Env, words[0])
	case kwDefine:
		return setOnce(p.snapshot.Defines, words[0])
	default:
		return setOnce(p.snapshot.Cache, words[0])
	}
	return nil
}

func setOnce(env view.Env, setting string) error {
	name, value, ok := strings.Cut(setting, "=")
	if !ok || name == "" {
		return fmt.Errorf("%q is not NAME=VALUE", setting)
	}
	if old, set := env[name]; set && old != value {
		return fmt.Errorf("%q was given another value earlier", name)
	}
	env[name] = value
	return nil
}

func (p *parser) last(kinds ...keyword) *entry {
	if n := len(p.entries); n > 0 && slices.Contains(kinds, p.entries[n-1].kind) {
		return p.entries[n-1]
	}
	return nil
}

func (p *parser) parseText(line string) error {
	e := p.last(kwFile, kwProgram)
	if e == nil {
		return errors.New("text must follow a file or program line")
	}
	text := strings.TrimPrefix(strings.TrimPrefix(line[1:], "\u00a0"), " ") + "\n"
	if line[0] == '=' {
		var err error
		if text, err = strconv.Unquote(strings.TrimSpace(line[1:])); err != nil {
			return errors.New("= takes text in double quotes")
		}
	}
	if strings.Contains(text, "\x00") {
		return errors.New("text cannot hold a NUL byte")
	}
	e.content, e.recorded = append(e.content, text...), true
	return nil
}

func (p *parser) parseListing(key keyword, names []string) error {
	e := p.last(kwDir)
	if e == nil || !e.partial {
		return fmt.Errorf(`%s must follow a "dir PATH partial" line`, key)
	}
	if slices.ContainsFunc(names, func(name string) bool { return strings.Contains(name, "/") }) {
		return fmt.Errorf("%s takes names in that folder, not paths", key)
	}
	if key == kwAbsent {
		e.absent = append(e.absent, names...)
	} else {
		e.listed = append(e.listed, names...)
	}
	return nil
}

func (p *parser) finish() (*Snapshot, error) {
	switch {
	case !p.started:
		return nil, fmt.Errorf("it is not a snapshot: no line says %q", fmt.Sprint(signature, " ", Version))
	case p.prose > 0 && !p.fenced:
		return nil, &SyntaxError{Line: p.prose, Cause: fmt.Errorf("only comments may come before %q", signature)}
	case p.snapshot.From != "" && !p.ended:
		return nil, &SyntaxError{Line: p.line, Cause: errors.New(`it is cut short: a snapshot with a "from" line closes with "end"`)}
	}
	// Parents go first, so that the order of the lines makes no difference.
	slices.SortStableFunc(p.entries, func(a, b *entry) int { return cmp.Compare(a.depth(), b.depth()) })
	editor := tree.Empty().Edit()
	placed := map[string]int{}
	for _, e := range p.entries {
		if err := e.place(editor, placed); err != nil {
			return nil, &SyntaxError{Line: e.line, Cause: err}
		}
	}
	p.snapshot.Tree = editor.Tree()
	if p.snapshot.Platform == "" {
		p.snapshot.Platform = view.GuessPlatform(p.snapshot.Tree)
	}
	return &p.snapshot, nil
}
