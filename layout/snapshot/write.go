package snapshot

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/distill"
	"github.com/gpuroot/gpuroot/layout/view"
)

// wrapAt is the width past which a list of names goes on in another line.
const wrapAt = 100

// Write writes every entry of the snapshot's tree, sorted.
func (s *Snapshot) Write(w io.Writer) error {
	out := &writer{}
	out.line(signature, strconv.Itoa(Version))
	if s.From != "" {
		out.line(kwFrom, quote(s.From))
	}
	out.line(kwPlatform, s.Platform)
	out.settings(kwEnv, s.Env)
	out.settings(kwDefine, s.Defines)
	out.settings(kwCache, s.Cache)
	out.WriteString("\n")
	if root, err := s.Tree.Resolve("/"); err == nil {
		out.entry(root)
	}
	s.Tree.Walk("/", func(found tree.Found) bool {
		out.entry(found)
		return true
	})
	if s.From != "" {
		out.line(kwEnd)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

type writer struct {
	strings.Builder
}

func (w *writer) line(key keyword, words ...string) {
	w.WriteString(strings.Join(append([]string{string(key)}, words...), " ") + "\n")
}

func (w *writer) settings(key keyword, env view.Env) {
	for _, name := range env.Names() {
		w.line(key, quote(name)+"="+quote(env[name]))
	}
}

func (w *writer) entry(found tree.Found) {
	switch found.Kind {
	case tree.Link:
		w.line(kwLink, quote(found.Path), "->", quote(found.Target))
	case tree.Dir:
		w.dir(found)
	case tree.File:
		w.file(found)
	case tree.Special:
		w.line(kwSpecial, head(kwSpecial, found)...)
	}
}

func head(key keyword, found tree.Found) []string {
	words := []string{quote(found.Path)}
	if mode := found.Mode.Perm(); mode != defaultModes[key] {
		words = append(words, fmt.Sprintf("mode=%03o", mode))
	}
	if found.Layer > 0 && found.Kind == tree.File {
		words = append(words, fmt.Sprint("layer=", found.Layer))
	}
	return words
}

func (w *writer) dir(found tree.Found) {
	words := head(kwDir, found)
	listed, partial := found.Partial()
	if names, _ := found.Names(); !partial && len(words) == 1 && (len(names) > 0 || found.Path == "/") {
		return // its entries imply it
	}
	if partial {
		words = append(words, "partial")
	}
	w.line(kwDir, words...)
	w.names(kwListed, listed)
	w.names(kwAbsent, found.Absent())
}

func (w *writer) names(key keyword, names []string) {
	for len(names) > 0 {
		var words []string
		for width := 0; len(names) > 0 && width < wrapAt; names = names[1:] {
			words = append(words, quote(names[0]))
			width += len(names[0]) + 1
		}
		w.line("  "+key, words...)
	}
}

func (w *writer) file(found tree.Found) {
	content, err := found.Content()
	if binary, ok := distill.AsBinary(content); ok {
		w.binary(found, binary)
		return
	}
	key := kwFile
	if found.Executable() {
		key = kwProgram
	}
	words := head(key, found)
	if err == nil && len(content) == 0 {
		words = append(words, "empty")
	}
	w.line(key, words...)
	for line := range strings.Lines(string(content)) {
		text, ended := strings.CutSuffix(line, "\n")
		switch {
		case !ended || !printable(strings.ReplaceAll(text, "\t", "")) || strings.TrimRightFunc(text, unicode.IsSpace) != text:
			w.line("  =", strconv.Quote(line))
		case text == "":
			w.line("  |")
		default:
			w.line("  |", text)
		}
	}
}

func (w *writer) binary(found tree.Found, b distill.Binary) {
	key := kwELF
	if b.Machine == distill.Bitcode {
		key, b.Machine = kwBitcode, ""
	}
	words := head(key, found)
	for _, option := range [][2]string{{"machine", b.Machine}, {"version", b.Version}, {"soname", b.Soname}, {"runpath", b.RunPath}, {"rpath", b.RPath}} {
		if option[1] != "" {
			words = append(words, option[0]+"="+quote(option[1]))
		}
	}
	for _, name := range b.Needed {
		words = append(words, "needs="+quote(name))
	}
	if b.Opaque {
		words = append(words, "opaque")
	}
	w.line(key, words...)
}
