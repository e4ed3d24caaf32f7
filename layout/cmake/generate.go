package cmake

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// HIPImplicitIncludes is the variable with the include folders that CMake never passes to the HIP compiler.
const HIPImplicitIncludes = "CMAKE_HIP_IMPLICIT_INCLUDE_DIRECTORIES"

// Usage is what a program gets from linking an imported target.
type Usage struct {
	Files          []string // the targets' own libraries
	Includes       []string
	CompileOptions []string
	LinkOptions    []string
	// Unlinkable is a library that is missing. CMake generates the build all the same, and the link then fails.
	Unlinkable *Failure
}

// Generate checks an imported target and all that it links, as CMake does when a program in this language links it.
func (p *Project) Generate(name, language string) (Usage, error) {
	var usage Usage
	var badInclude error // the walk goes on, so that a missing library behind it is seen too
	seen := map[string]bool{}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		name, t := queue[0], p.targets[queue[0]]
		if t == nil {
			return usage, p.fail(Fatal, "", "the target %s is linked, but no package defines it", name)
		}
		if seen[name] {
			continue
		}
		seen[name] = true
		lists := map[string][]string{}
		for _, property := range []string{includeDirectories, linkLibraries, linkOptions, compileOptions} {
			var err error
			if lists[property], err = p.evaluate(t.properties[property], language); err != nil {
				return usage, err
			}
		}
		badInclude = cmp.Or(badInclude, p.checkIncludes(name, lists[includeDirectories]))
		if file := t.location(); file != "" {
			usage.Files = append(usage.Files, file)
		}
		usage.Includes = append(usage.Includes, lists[includeDirectories]...)
		usage.CompileOptions = append(usage.CompileOptions, words(lists[compileOptions])...)
		usage.LinkOptions = append(usage.LinkOptions, words(lists[linkOptions])...)
		targets, err := p.checkLibraries(name, lists[linkLibraries], &usage)
		if err != nil {
			return usage, err
		}
		queue = append(queue, targets...)
	}
	return usage, badInclude
}

func words(options []string) []string {
	return strings.Fields(strings.NewReplacer("SHELL:", "", `"`, "").Replace(strings.Join(options, " ")))
}

func (t *target) location() string {
	for _, property := range slices.Sorted(maps.Keys(t.properties)) {
		if strings.HasPrefix(property, "IMPORTED_LOCATION") {
			return t.properties[property]
		}
	}
	return ""
}

func (p *Project) checkIncludes(name string, dirs []string) error {
	for _, dir := range dirs {
		if err := p.needKnown(dir); err != nil {
			return err
		}
		if !p.v.Exists(dir) {
			return &Failure{
				Kind: IncludeMissing, Subject: dir, File: p.targets[name].file,
				Message: fmt.Sprintf("Imported target %q includes non-existent path %q", name, dir),
			}
		}
	}
	return nil
}

// checkLibraries sorts a target's link items, and returns those that are targets.
func (p *Project) checkLibraries(name string, items []string, usage *Usage) (targets []string, err error) {
	missing := func(file string) *Failure {
		return &Failure{Kind: LibraryMissing, Subject: file, File: p.targets[name].file, Message: fmt.Sprintf("%s links %s, which does not exist", name, file)}
	}
	var libraryDir string
	for _, item := range items {
		switch {
		case p.needKnown(item) != nil:
			return nil, errOutside
		case strings.Contains(item, "::") || p.targets[item] != nil:
			targets = append(targets, item)
		case strings.HasSuffix(item, "-NOTFOUND"):
			usage.Unlinkable = cmp.Or(usage.Unlinkable, missing(item))
		case path.IsAbs(item) && !p.v.Exists(item):
			usage.Unlinkable = cmp.Or(usage.Unlinkable, missing(item))
		case strings.HasPrefix(item, "-L"):
			libraryDir = strings.Trim(item[2:], `"`)
		case strings.HasPrefix(item, "-lclang_rt."):
			if file := libraryDir + "/lib" + item[2:] + ".a"; !p.v.Exists(file) {
				usage.Unlinkable = cmp.Or(usage.Unlinkable, missing(file))
			}
		case strings.HasPrefix(item, "-"):
			usage.LinkOptions = append(usage.LinkOptions, item)
		}
	}
	return targets, nil
}

var innermostExpression = regexp.MustCompile(`\$<([^$<>:]*):([^<>]*)>`)

// evaluate works out a property's generator expressions, innermost first, and splits it.
func (p *Project) evaluate(value, language string) ([]string, error) {
	for strings.Contains(value, "$<") {
		before := value
		value = innermostExpression.ReplaceAllStringFunc(value, func(expression string) string {
			kind, operand, _ := strings.Cut(expression[2:len(expression)-1], ":")
			switch kind {
			case "COMPILE_LANGUAGE", "LINK_LANGUAGE":
				return truth(slices.Contains(strings.Split(operand, ","), language)).text
			case "BOOL":
				return truth(IsTrue(operand)).text
			case "NOT":
				return truth(operand == "0").text
			case "1", "LINK_ONLY", "BUILD_INTERFACE":
				return operand
			case "0", "INSTALL_INTERFACE":
				return ""
			}
			return opaque
		})
		if err := p.spend(1, len(value)); err != nil {
			return nil, err
		}
		if value == before {
			return nil, p.outside("the generator expression %q is outside the evaluated subset", value)
		}
	}
	return SplitList(value), nil
}
