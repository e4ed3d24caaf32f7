package index

import (
	"fmt"
	"path"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
)

const (
	whiteoutPrefix = ".wh."
	opaqueMarker   = ".wh..wh..opq"
)

// Merge applies layers oldest first, as containerd does. Content that was not kept is asked of load.
// It also returns the layer that last whited out each path.
func Merge(layers []Layer, load func(tree.Place) ([]byte, error)) (*tree.Tree, map[string]int, error) {
	m := merger{editor: tree.Empty().Edit(), load: load, removed: map[string]int{}}
	for i, layer := range layers {
		for position := range layer {
			if err := m.apply(&layer[position], tree.Place{Layer: i + 1, Position: position}); err != nil {
				return nil, nil, fmt.Errorf("layer %d: %w", i+1, err)
			}
		}
	}
	return m.editor.Tree(), m.removed, nil
}

type merger struct {
	editor  *tree.Editor
	load    func(tree.Place) ([]byte, error)
	removed map[string]int
}

func (m merger) apply(e *Entry, place tree.Place) error {
	meta := e.Meta
	meta.Layer, meta.Origin = place.Layer, place
	dir, base := path.Split(e.Path)
	if hidden, ok := strings.CutPrefix(base, whiteoutPrefix); ok {
		return m.whiteout(dir, hidden, place.Layer)
	}
	var node *tree.Node
	switch {
	case e.HardLink:
		// The link takes the content that its target has now, whatever happens to that name later.
		target, err := m.editor.Tree().Lookup(e.Target)
		if err != nil || target.Kind == tree.Dir {
			return fmt.Errorf("%q is a hard link to %q, which is not a file of the image", e.Path, e.Target)
		}
		linked := *target.Node
		linked.Layer = place.Layer
		node = &linked
	case e.Kept:
		node = tree.NewFile(meta, e.Content)
	case e.Kind == tree.File:
		node = tree.NewLazyFile(meta, m.load)
	default:
		node = tree.New(meta)
	}
	_, err := m.editor.Put(e.Path, node)
	return err
}

func (m merger) whiteout(dir, hidden string, layer int) error {
	if hidden == "" || hidden == "." || hidden == ".." {
		return fmt.Errorf("%q is not a valid whiteout", dir+whiteoutPrefix+hidden)
	}
	parent, err := m.editor.Tree().Resolve(dir)
	if err != nil {
		_, err = m.editor.Put(parent.Path, tree.New(tree.Meta{Kind: tree.Dir, Mode: 0o755, Layer: layer}))
		return err
	}
	if whiteoutPrefix+hidden != opaqueMarker {
		m.remove(path.Join(parent.Path, hidden), layer)
		return nil
	}
	var older []string
	m.editor.Tree().Walk(dir, func(found tree.Found) bool {
		listed := found.Origin.Layer == layer || found.Layer == layer && found.Kind != tree.Dir // and not only implied as a parent
		if !listed {
			older = append(older, found.Path)
		}
		return listed
	})
	for _, name := range older {
		m.remove(name, layer)
	}
	return nil
}

func (m merger) remove(name string, layer int) {
	m.editor.Remove(name)
	m.removed[name] = layer
}
