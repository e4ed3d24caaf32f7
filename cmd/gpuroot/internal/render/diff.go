package render

import (
	"cmp"
	"fmt"

	"github.com/gpuroot/gpuroot/layout"
)

// Difference is what changed between two images.
type Difference struct {
	Schema  int             `json:"schema"`
	Before  ImageInfo       `json:"before"`
	After   ImageInfo       `json:"after"`
	Changes []layout.Change `json:"changes"`
}

// Difference writes the changes under a heading for each aspect.
func (t *Text) Difference(d Difference) {
	t.wrapped(Cell{}, fmt.Sprintf("%s for the consumers from %s to %s", plural(len(d.Changes), "change"), d.Before.Source, d.After.Source), Bold)
	var aspect layout.Aspect
	for _, change := range d.Changes {
		if change.Aspect != aspect {
			aspect = change.Aspect
			t.heading(string(aspect) + "s")
		}
		sign, text := Cell{"  ~ ", Yellow}, change.Before+"  =>  "+change.After
		if change.Before == "" {
			sign = Cell{"  + ", Green}
		} else if change.After == "" {
			sign = Cell{"  - ", Red}
		}
		if change.Before == "" || change.After == "" {
			text = cmp.Or(change.Before, change.After)
		}
		if change.Layer > 0 && aspect == layout.OfVariable {
			text += fmt.Sprintf("  (after layer %d)", change.Layer)
		} else if change.Layer > 0 {
			text += fmt.Sprintf("  (layer %d)", change.Layer)
		}
		t.wrapped(sign, change.Name+": "+text, Plain)
	}
}
