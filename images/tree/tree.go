package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// maxLinks is Linux's limit on the links that one lookup may follow.
const maxLinks = 40

// ErrLoop is the answer for a path with too many links. As on Linux, nothing exists at such a path.
var ErrLoop = fmt.Errorf("too many levels of symbolic links: %w", fs.ErrNotExist)

// Tree is an immutable file tree, safe for concurrent use. Its paths are absolute; a relative one starts at the root.
type Tree struct {
	root *Node
}

// Empty returns a tree that has only its root.
func Empty() *Tree {
	return &Tree{root: New(Meta{Kind: Dir, Mode: 0o755})}
}

// Found is the result of a lookup.
type Found struct {
	*Node

	Path string // free of links, "." and ".."
}

// Resolve follows every link in name.
func (t *Tree) Resolve(name string) (Found, error) {
	return t.Trace(name, true, nil)
}

// Lookup follows every link in name but the last element.
func (t *Tree) Lookup(name string) (Found, error) {
	return t.Trace(name, false, nil)
}

// Trace is the one link resolver. It calls visit, if given, with each link-free path that it looks up.
// On failure the result's Path is where the name would be if the missing folders were made.
func (t *Tree) Trace(name string, followLast bool, visit func(path string)) (Found, error) {
	stack := make([]Found, 1, 12)
	stack[0] = Found{Node: t.root}
	links := 0
	for rest, more := name, true; more; {
		var element string
		element, rest, more = strings.Cut(rest, "/")
		top := stack[len(stack)-1]
		if top.Kind != Dir {
			return Found{Path: path.Join(top.Path, element, rest)}, fs.ErrNotExist
		}
		switch element {
		case "", ".":
			continue
		case "..":
			stack = stack[:max(1, len(stack)-1)]
			continue
		}
		here := top.Path + "/" + element
		if visit != nil {
			visit(here)
		}
		child, err := top.Child(element)
		if err != nil {
			return Found{Path: path.Join(here, rest)}, err
		}
		if child.Kind != Link || (!more && !followLast) {
			stack = append(stack, Found{Node: child, Path: here})
			continue
		}
		if links++; links > maxLinks || child.Target == "" {
			return Found{Path: here}, ErrLoop
		}
		if path.IsAbs(child.Target) {
			stack = stack[:1]
		}
		if more {
			rest = child.Target + "/" + rest
		} else {
			rest, more = child.Target, true
		}
	}
	found := stack[len(stack)-1]
	if found.Path == "" {
		found.Path = "/"
	}
	return found, nil
}

// Walk visits what is below dir, in order, without following links. It enters a folder only if visit returns true.
// It returns the folders whose listing is not recorded in full.
func (t *Tree) Walk(dir string, visit func(Found) bool) (unlisted []string) {
	var walk func(parent Found)
	walk = func(parent Found) {
		names, err := parent.Names()
		if errors.Is(err, ErrNotRecorded) {
			unlisted = append(unlisted, parent.Path)
		}
		prefix := strings.TrimSuffix(parent.Path, "/") + "/"
		for _, name := range names {
			child, err := parent.Child(name)
			if err != nil {
				continue
			}
			if found := (Found{Node: child, Path: prefix + name}); visit(found) && child.Kind == Dir {
				walk(found)
			}
		}
	}
	if start, err := t.Resolve(dir); err == nil {
		walk(start)
	}
	return unlisted
}
