package cmake

import (
	"cmp"
	"slices"
	"strings"
)

const (
	linkLibraries      = "INTERFACE_LINK_LIBRARIES"
	linkOptions        = "INTERFACE_LINK_OPTIONS"
	includeDirectories = "INTERFACE_INCLUDE_DIRECTORIES"
	compileOptions     = "INTERFACE_COMPILE_OPTIONS"
)

// target is an imported target.
type target struct {
	properties map[string]string
	file       string // the config file that was being read when it was made
}

func (p *Project) addTarget(args []string) error {
	if !slices.Contains(args, "IMPORTED") {
		return p.outside("%s is not an imported target", args[0])
	}
	if p.targets[args[0]] != nil {
		return p.fail(Fatal, "", "cannot create imported target %q because another target with the same name already exists", args[0])
	}
	p.targets[args[0]] = &target{properties: map[string]string{"TYPE": args[1] + "_LIBRARY"}, file: p.Get("CMAKE_CURRENT_LIST_FILE")}
	return nil
}

func (p *Project) setOn(names []string, property, value string, appending bool) error {
	for _, name := range names {
		t := p.targets[name]
		if t == nil || t.properties == nil {
			return p.fail(Fatal, "", "Can not find target to add properties to: %s", name)
		}
		if old := t.properties[property]; appending && old != "" {
			t.properties[property] = old + ";" + value
		} else {
			t.properties[property] = value
		}
		if err := p.spend(1, len(t.properties[property])); err != nil {
			return err
		}
	}
	return nil
}

func (p *Project) setTargetProperties(args []string) error {
	groups := groupArgs(args, "PROPERTIES")
	for pair := range slices.Chunk(groups["PROPERTIES"], 2) {
		if len(pair) < 2 {
			return p.fail(Fatal, "", "set_target_properties called with incorrect number of arguments")
		}
		if err := p.setOn(groups[""], pair[0], pair[1], false); err != nil {
			return err
		}
	}
	return nil
}

func (p *Project) setProperty(args []string) error {
	groups := groupArgs(args[1:], "APPEND", "PROPERTY")
	property := groups["PROPERTY"]
	if args[0] != "TARGET" {
		return nil // nothing that is evaluated reads the others back
	}
	if len(property) == 0 || slices.Contains(args, "APPEND_STRING") {
		return p.outside("this form of set_property() is outside the evaluated subset")
	}
	return p.setOn(groups[""], property[0], strings.Join(property[1:], ";"), groups.has("APPEND"))
}

func appendTo(property string) func(*Project, []string) error {
	return func(p *Project, args []string) error {
		return p.setOn(args[:1], property, strings.Join(groupArgs(args[1:], "INTERFACE")["INTERFACE"], ";"), true)
	}
}

func (p *Project) getProperty(args []string) error {
	t := p.targets[args[2]]
	if args[1] != "TARGET" || len(args) < 5 || t == nil {
		p.Set(args[0], opaque)
		return nil
	}
	value, set := t.properties[args[4]]
	if args[len(args)-1] == "SET" {
		value = truth(set).text
	}
	p.Set(args[0], value)
	return nil
}

func (p *Project) getTargetProperty(args []string) error {
	t := p.targets[args[1]]
	if t == nil {
		return p.fail(Fatal, "", "get_target_property() called with non-existent target %q", args[1])
	}
	p.Set(args[0], cmp.Or(t.properties[args[2]], args[0]+"-NOTFOUND"))
	return nil
}
