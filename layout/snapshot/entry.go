package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/distill"
)

const maxPath = 4096

// entry is one dir, link or file line, with the lines that continue it.
type entry struct {
	tree.Meta

	kind     keyword
	path     string
	line     int
	binary   distill.Binary
	content  []byte
	recorded bool

	partial        bool
	absent, listed []string
}

var optionsOf = map[keyword][]string{
	kwDir:     {"mode", "partial"},
	kwLink:    {},
	kwFile:    {"mode", "layer", "empty"},
	kwProgram: {"mode", "layer", "empty"},
	kwELF:     {"mode", "layer", "machine", "version", "soname", "needs", "runpath", "rpath", "opaque"},
	kwBitcode: {"mode", "layer", "version"},
	kwSpecial: {"mode"},
}

func parseEntry(kind keyword, words []string) (*entry, error) {
	if len(words) == 0 || !path.IsAbs(words[0]) {
		return nil, fmt.Errorf("%s takes a path that starts with /", kind)
	}
	if slices.Contains(strings.Split(words[0], "/"), "..") || len(words[0]) > maxPath {
		return nil, fmt.Errorf(`a path has no ".." and at most %d bytes`, maxPath)
	}
	e := &entry{kind: kind, path: path.Clean(words[0]), Meta: tree.Meta{Kind: tree.File, Mode: defaultModes[kind]}}
	options := words[1:]
	switch kind {
	case kwLink:
		if len(options) != 2 || options[0] != "->" && options[0] != "→" {
			return nil, errors.New("a link is written: link PATH -> TARGET")
		}
		e.Kind, e.Target, options = tree.Link, options[1], nil
	case kwDir:
		e.Kind = tree.Dir
	case kwSpecial:
		e.Kind = tree.Special
	case kwBitcode:
		e.binary.Machine = distill.Bitcode
	default:
	}
	for _, option := range options {
		if err := e.setOption(option); err != nil {
			return nil, err
		}
	}
	if kind == kwELF || kind == kwBitcode {
		e.content, e.recorded = e.binary.Encode(), true
	}
	return e, nil
}

func (e *entry) setOption(option string) error {
	name, value, hasValue := strings.Cut(option, "=")
	flags := map[string]*bool{"partial": &e.partial, "empty": &e.recorded, "opaque": &e.binary.Opaque}
	texts := map[string]*string{
		"machine": &e.binary.Machine, "version": &e.binary.Version, "soname": &e.binary.Soname,
		"runpath": &e.binary.RunPath, "rpath": &e.binary.RPath,
	}
	if !slices.Contains(optionsOf[e.kind], name) || hasValue == (flags[name] != nil) {
		return fmt.Errorf("%q is not an option of %s, which takes %s; put a path that has spaces in double quotes",
			option, e.kind, strings.Join(optionsOf[e.kind], ", "))
	}
	switch name {
	case "mode":
		mode, err := strconv.ParseUint(value, 8, 9)
		if err != nil {
			return fmt.Errorf("%q is not a mode such as 755", value)
		}
		e.Mode = fs.FileMode(mode)
	case "layer":
		layer, err := strconv.ParseUint(value, 10, 16)
		if err != nil {
			return fmt.Errorf("%q is not a layer number", value)
		}
		e.Layer = int(layer)
	case "needs":
		e.binary.Needed = append(e.binary.Needed, value)
	default:
		if flag := flags[name]; flag != nil {
			*flag = true
		} else {
			*texts[name] = value
		}
	}
	return nil
}

func (e *entry) depth() int {
	return strings.Count(strings.TrimSuffix(e.path, "/"), "/")
}

func (e *entry) node() *tree.Node {
	switch {
	case e.partial:
		return tree.NewPartialDir(e.Meta, e.listed...)
	case e.recorded:
		return tree.NewFile(e.Meta, e.content)
	}
	return tree.New(e.Meta)
}

// place adds the entry to a tree. placed holds the line of each earlier entry, by its link-free path.
func (e *entry) place(editor *tree.Editor, placed map[string]int) error {
	if old, err := editor.Tree().Lookup(e.path); err == nil && (placed[old.Path] > 0 || e.Kind != tree.Dir) {
		if placed[old.Path] == 0 {
			return fmt.Errorf("%q is a folder, since other entries are below it", e.path)
		}
		return fmt.Errorf("%q is on line %d too", e.path, placed[old.Path])
	}
	at, err := editor.Put(e.path, e.node())
	if err != nil {
		return err
	}
	placed[at] = e.line
	for _, name := range e.absent {
		editor.Remove(at + "/" + name)
	}
	return nil
}
