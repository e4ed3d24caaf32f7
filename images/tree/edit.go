package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Editor builds a tree on top of another, copying only the folders that it changes.
type Editor struct {
	tree Tree

	// Layers list a folder's entries together, so the last parent is nearly always the next one.
	lastDir    string
	lastParent Found
}

// Edit starts an overlay on t.
func (t *Tree) Edit() *Editor {
	return &Editor{tree: *t}
}

// Tree returns the edited tree. The editor must not change it afterwards.
func (e *Editor) Tree() *Tree {
	return &e.tree
}

// Put places n at name, under the resolved parent, and makes missing parents.
// A folder placed on a folder keeps its entries; anything else replaces what was there.
// It returns the link-free path of the entry.
func (e *Editor) Put(name string, n *Node) (string, error) {
	dir, base := path.Split(path.Join("/", name))
	if base == "" {
		if n.Kind != Dir {
			return "", errors.New("the root must be a folder")
		}
		e.tree.root = e.merged(e.tree.root, n)
		e.lastDir = ""
		return "/", nil
	}
	parent, err := e.parent(dir, n.Layer)
	if err != nil {
		return "", fmt.Errorf("placing %q: %w", name, err)
	}
	if old, err := parent.Child(base); err == nil {
		e.lastDir = ""
		if old.Kind == Dir && n.Kind == Dir {
			n = e.merged(old, n)
		}
	}
	parent.folder.children[base] = n
	return path.Join(parent.Path, base), nil
}

// Remove takes name out, with all that is below it, and records it as absent. A missing parent is no error.
func (e *Editor) Remove(name string) {
	dir, base := path.Split(path.Join("/", name))
	if found, err := e.tree.Resolve(dir); err != nil || found.Kind != Dir || base == "" {
		return
	}
	if parent, err := e.parent(dir, 0); err == nil {
		if parent.folder.partial || parent.folder.disk != nil {
			parent.folder.children[base] = nil
		} else {
			delete(parent.folder.children, base)
		}
	}
	e.lastDir = ""
}

// merged is the folder old with the attributes of n.
func (e *Editor) merged(old, n *Node) *Node {
	f := e.own(old).folder
	f.partial = f.partial || n.folder.partial
	f.listed = slices.Concat(f.listed, n.folder.listed)
	return &Node{Meta: n.Meta, folder: f}
}

// parent resolves dir and returns it ready to be changed.
func (e *Editor) parent(dir string, layer int) (Found, error) {
	if dir == e.lastDir {
		return e.lastParent, nil
	}
	resolved, err := e.tree.Resolve(dir)
	if errors.Is(err, ErrLoop) {
		return Found{}, err
	}
	e.tree.root = e.own(e.tree.root)
	current := e.tree.root
	for element := range strings.SplitSeq(resolved.Path, "/") {
		if element == "" {
			continue
		}
		child, err := current.Child(element)
		if err != nil {
			child = New(Meta{Kind: Dir, Mode: 0o755, Layer: layer})
		}
		if child.Kind != Dir {
			return Found{}, fmt.Errorf("%q is not a folder: %w", element, fs.ErrInvalid)
		}
		child = e.own(child)
		current.folder.children[element] = child
		current = child
	}
	e.lastDir, e.lastParent = dir, Found{Node: current, Path: resolved.Path}
	return e.lastParent, nil
}

// own returns the folder n, or a copy of it if another tree may be using it.
func (e *Editor) own(n *Node) *Node {
	if n.folder.owner == e {
		return n
	}
	f := *n.folder
	f.owner = e
	f.children = make(map[string]*Node, len(n.folder.children))
	maps.Copy(f.children, n.folder.children)
	return &Node{Meta: n.Meta, folder: &f}
}
