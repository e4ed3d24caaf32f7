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

// Place names an entry: Layer counts from 1, and Position is its index in that layer.
type Place struct {
	Layer, Position int
}

// Merge applies layers oldest first, as containerd does. Content that was not kept is asked of load.
func Merge(layers []Layer, load func(Place) ([]byte, error)) (*tree.Tree, error) {
	editor := tree.Empty().Edit()
	for i, layer := range layers {
		for position := range layer {
			if err := apply(editor, &layer[position], Place{Layer: i + 1, Position: position}, load); err != nil {
				return nil, fmt.Errorf("layer %d: %w", i+1, err)
			}
		}
	}
	return editor.Tree(), nil
}

func apply(editor *tree.Editor, e *Entry, place Place, load func(Place) ([]byte, error)) error {
	meta := e.Meta
	meta.Layer = place.Layer
	dir, base := path.Split(e.Path)
	if hidden, ok := strings.CutPrefix(base, whiteoutPrefix); ok {
		return whiteout(editor, dir, hidden, place.Layer)
	}
	var node *tree.Node
	switch {
	case e.HardLink:
		// The link takes the content that its target has now, whatever happens to that name later.
		target, err := editor.Tree().Lookup(e.Target)
		if err != nil || target.Kind == tree.Dir {
			return fmt.Errorf("%q is a hard link to %q, which is not a file of the image", e.Path, e.Target)
		}
		linked := *target.Node
		linked.Layer = place.Layer
		node = &linked
	case e.Kept:
		node = tree.NewFile(meta, e.Content)
	case e.Kind == tree.File:
		node = tree.NewLazyFile(meta, func() ([]byte, error) { return load(place) })
	default:
		node = tree.New(meta)
	}
	_, err := editor.Put(e.Path, node)
	return err
}

func whiteout(editor *tree.Editor, dir, hidden string, layer int) error {
	if hidden == "" || hidden == "." || hidden == ".." {
		return fmt.Errorf("%q is not a valid whiteout", dir+whiteoutPrefix+hidden)
	}
	parent, err := editor.Tree().Resolve(dir)
	if err != nil {
		_, err = editor.Put(parent.Path, tree.New(tree.Meta{Kind: tree.Dir, Mode: 0o755, Layer: layer}))
		return err
	}
	if whiteoutPrefix+hidden != opaqueMarker {
		editor.Remove(path.Join(parent.Path, hidden))
		return nil
	}
	var older []string
	editor.Tree().Walk(dir, func(found tree.Found) bool {
		if found.Layer < layer {
			older = append(older, found.Path)
		}
		return found.Layer == layer
	})
	for _, name := range older {
		editor.Remove(name)
	}
	return nil
}
