package recipes

import (
	"cmp"
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// BakeFile is the name of the file for "docker buildx bake".
const BakeFile = "docker-bake.json"

const dockerfileSuffix = ".Dockerfile"

// Matrix is a set of named recipes that are written into one folder.
type Matrix struct {
	Output     string // the folder for the files, from where bake is run
	Target     Target
	Repository string // each recipe's name is its tag there; "" tags nothing
	Recipes    map[string]*Recipe
}

type bake struct {
	Group  map[string]bakeGroup  `json:"group"`
	Target map[string]bakeTarget `json:"target"`
}

type bakeGroup struct {
	Targets []string `json:"targets"`
}

type bakeTarget struct {
	Context    string            `json:"context"`
	Contexts   map[string]string `json:"contexts,omitempty"`
	Dockerfile string            `json:"dockerfile"`
	Target     Target            `json:"target"`
	Platforms  []string          `json:"platforms"`
	Tags       []string          `json:"tags,omitempty"`
}

// Files returns each recipe's Dockerfile and the bake file, by name.
func (m Matrix) Files() (map[string]string, error) {
	files := map[string]string{}
	all := bake{Group: map[string]bakeGroup{"default": {slices.Sorted(maps.Keys(m.Recipes))}}, Target: map[string]bakeTarget{}}
	for name, r := range m.Recipes {
		var err error
		if files[name+dockerfileSuffix], err = r.Dockerfile(); err != nil {
			return nil, err
		}
		target := bakeTarget{
			Context: cmp.Or(r.source.Dir, m.Output), Dockerfile: "cwd://" + filepath.Join(m.Output, name+dockerfileSuffix),
			Target: m.Target, Platforms: []string{r.Base.System.Platform},
		}
		if _, docker := r.Base.contextFlags(); docker != nil {
			context, source, _ := strings.Cut(docker[1], "=")
			target.Contexts = map[string]string{context: source}
		}
		if m.Repository != "" {
			target.Tags = []string{m.Repository + ":" + name}
		}
		all.Target[name] = target
	}
	text, err := json.MarshalIndent(all, "", "  ")
	files[BakeFile] = strings.NewReplacer("${", "$${", "%{", "%%{").Replace(string(text)) + "\n" // bake would take these for templates
	return files, err
}

// DockerfilesOf names the Dockerfiles that a bake file of [Matrix.Files] goes with.
func DockerfilesOf(bakeFile []byte) []string {
	var earlier bake
	_ = json.Unmarshal(bakeFile, &earlier) // one that cannot be read names none
	var names []string
	for _, name := range slices.Sorted(maps.Keys(earlier.Target)) {
		if plainName.MatchString(name) {
			names = append(names, name+dockerfileSuffix)
		}
	}
	return names
}
