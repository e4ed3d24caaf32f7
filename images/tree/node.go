// Package tree is a read-only file tree whose links resolve inside it, never on the host.
//
// A lookup has three answers: present, absent ([fs.ErrNotExist]) and [ErrNotRecorded].
// Files hold distilled content, not their own bytes. An [Editor] derives a new tree and leaves the old one as it was.
package tree

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"sync"
)

// ErrNotRecorded means that the tree cannot tell: the content was not kept, or the folder was not listed.
var ErrNotRecorded = errors.New("not recorded")

// Kind is the type of a [Node].
type Kind uint8

// The kinds of node. Special covers devices, pipes and sockets.
const (
	Dir Kind = iota
	File
	Link
	Special
)

// Meta is what a directory listing says of a node.
type Meta struct {
	Kind     Kind
	Mode     fs.FileMode // permission, setuid, setgid and sticky bits
	UID, GID int
	Size     int64
	Target   string // a link's text
	Layer    int    // the layer that brought it, from 1; 0 where there are no layers
	Origin   Place  // where a file's bytes are, which for a hard link is another entry
}

// Place names an entry of an image: Layer counts from 1, and Position is its index in that layer.
type Place struct {
	Layer, Position int
}

// Node is one file, folder or link. It does not change once its tree is built.
type Node struct {
	Meta

	content []byte
	load    func(Place) ([]byte, error)
	folder  *folder
}

// folder holds a directory's entries. A nil child is a name known to be absent.
type folder struct {
	children map[string]*Node
	partial  bool
	listed   []string // patterns whose every match is among the children of a partial folder
	disk     *disk    // set where entries are read on demand
	path     string
	owner    *Editor
}

// New returns a node. A file's content is not recorded, and a folder is empty.
func New(meta Meta) *Node {
	n := &Node{Meta: meta}
	if meta.Kind == Dir {
		n.folder = &folder{}
	}
	return n
}

// NewFile returns a file with distilled content.
func NewFile(meta Meta, content []byte) *Node {
	if content == nil {
		content = []byte{}
	}
	meta.Kind = File
	return &Node{Meta: meta, content: content}
}

// NewLazyFile returns a file whose content comes from load each time that it is asked for.
func NewLazyFile(meta Meta, load func(origin Place) ([]byte, error)) *Node {
	meta.Kind = File
	return &Node{Meta: meta, load: load}
}

// NewOnceFile returns a file whose content is read when it is first asked for.
func NewOnceFile(meta Meta, read func() ([]byte, error)) *Node {
	read = sync.OnceValues(read)
	return NewLazyFile(meta, func(Place) ([]byte, error) { return read() })
}

// NewLink returns a symbolic link.
func NewLink(target string) *Node {
	return New(Meta{Kind: Link, Mode: 0o777, Target: target})
}

// NewPartialDir returns a folder in which a name that was not added is not recorded, rather than absent,
// unless it matches one of the listed shell patterns.
func NewPartialDir(meta Meta, listed ...string) *Node {
	meta.Kind = Dir
	return &Node{Meta: meta, folder: &folder{partial: true, listed: listed}}
}

// Content returns a file's distilled content. The caller must not change it.
func (n *Node) Content() ([]byte, error) {
	switch {
	case n.content != nil:
		return n.content, nil
	case n.load != nil:
		return n.load(n.Origin)
	case n.Kind != File:
		return nil, fs.ErrInvalid
	}
	return nil, ErrNotRecorded
}

// Executable reports whether n is a file that can be run.
func (n *Node) Executable() bool {
	return n.Kind == File && n.Mode&0o111 != 0
}

// Child looks a name up in a folder, without following it.
func (n *Node) Child(name string) (*Node, error) {
	f := n.folder
	if f == nil {
		return nil, fs.ErrNotExist
	}
	child, known := f.children[name]
	switch {
	case child != nil:
		return child, nil
	case known:
		return nil, fs.ErrNotExist
	case f.disk != nil:
		return f.disk.stat(path.Join(f.path, name))
	case f.partial && !slices.ContainsFunc(f.listed, func(pattern string) bool { return matches(pattern, name) }):
		return nil, ErrNotRecorded
	}
	return nil, fs.ErrNotExist
}

// Names lists a folder in order. Where the listing is incomplete, it returns the known names and [ErrNotRecorded].
func (n *Node) Names() ([]string, error) {
	return n.Matching("*")
}

// Matching is [Node.Names] for the names that match a shell pattern.
func (n *Node) Matching(pattern string) ([]string, error) {
	f := n.folder
	if f == nil {
		return nil, fs.ErrNotExist
	}
	var names, onDisk []string
	var err error
	if f.disk != nil {
		onDisk, err = f.disk.list(f.path)
	} else if f.partial && !slices.Contains(f.listed, pattern) && !slices.Contains(f.listed, "*") {
		err = ErrNotRecorded
	}
	for name, child := range f.children {
		if child != nil && matches(pattern, name) {
			names = append(names, name)
		}
	}
	for _, name := range onDisk {
		if _, known := f.children[name]; !known && matches(pattern, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

func matches(pattern, name string) bool {
	if pattern == "*" {
		return true
	}
	matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
	return matched
}

// Partial reports whether a folder is known only in part, and the patterns for which it is known in full.
func (n *Node) Partial() (listed []string, partial bool) {
	if n.folder == nil {
		return nil, false
	}
	return n.folder.listed, n.folder.partial
}

// Absent lists, in order, the names that are recorded as absent from a folder.
func (n *Node) Absent() []string {
	var names []string
	if n.folder != nil {
		for name, child := range n.folder.children {
			if child == nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}
