package images

import (
	"path"
	"regexp"
)

// RemovedBy is the layer, from 1, whose whiteout took a path away, or 0.
func (img *Image) RemovedBy(name string) int {
	layer := 0
	for ; name != "/" && name != "."; name = path.Dir(name) {
		layer = max(layer, img.removed[name])
	}
	return layer
}

// SetAfter is the number of layers that there were when a variable was last set. It reports false if the history does not say.
func (img *Image) SetAfter(variable string) (layers int, known bool) {
	if img.image == nil {
		return 0, false
	}
	config, err := img.image.ConfigFile()
	if err != nil {
		return 0, false
	}
	sets := regexp.MustCompile(`\bENV (.* )?` + regexp.QuoteMeta(variable) + `[= ]`)
	count := 0
	for _, step := range config.History {
		if !step.EmptyLayer {
			count++
		}
		if sets.MatchString(step.CreatedBy) {
			layers, known = count, true
		}
	}
	return layers, known
}
