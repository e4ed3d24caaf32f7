package cmake

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gpuroot/gpuroot/layout/version"
)

type builtin struct {
	minArgs int
	run     func(*Project, []string) error
	// passesUnknown is set for a command that only stores or shows its arguments, so that an opaque one does no harm yet.
	passesUnknown bool
}

// builtins is the evaluated subset, besides if, foreach, macro and function.
var builtins map[string]builtin

func init() { // not an initializer, since the commands refer back to the table
	returns := func(err error) builtin { return builtin{0, func(*Project, []string) error { return err }, true} }
	builtins = map[string]builtin{
		"set":                        {1, (*Project).set, true},
		"unset":                      {1, (*Project).unset, false},
		"option":                     {1, (*Project).option, false},
		"list":                       {2, (*Project).list, true},
		"string":                     {2, (*Project).string, true},
		"math":                       {3, setOpaque(1), true},
		"check_cxx_compiler_flag":    {2, setOpaque(1), true},
		"message":                    {0, (*Project).message, true},
		"include":                    {1, (*Project).includeCommand, false},
		"include_guard":              {0, (*Project).includeGuard, false},
		"get_filename_component":     {3, (*Project).filenameComponent, false},
		"file":                       {2, (*Project).file, false},
		"execute_process":            {2, (*Project).executeProcess, true},
		"cmake_minimum_required":     {2, (*Project).policy, false},
		"cmake_policy":               {1, (*Project).policy, false},
		"find_package":               {1, (*Project).findPackage, false},
		"find_dependency":            {1, (*Project).findDependency, false},
		"find_program":               {2, findCommand(Program, false), false},
		"find_library":               {2, findCommand(Library, false), false},
		"find_file":                  {2, findCommand(File, false), false},
		"find_path":                  {2, findCommand(File, true), false},
		"add_library":                {3, (*Project).addTarget, false},
		"add_executable":             {2, (*Project).addTarget, false},
		"set_target_properties":      {2, (*Project).setTargetProperties, true},
		"set_property":               {3, (*Project).setProperty, true},
		"get_property":               {4, (*Project).getProperty, false},
		"get_target_property":        {3, (*Project).getTargetProperty, false},
		"target_link_libraries":      {2, appendTo(linkLibraries), true},
		"target_include_directories": {2, appendTo(includeDirectories), true},
		"target_compile_options":     {2, appendTo(compileOptions), true},
		"target_compile_definitions": returns(nil),
		"target_link_options":        returns(nil),
		"mark_as_advanced":           returns(nil),
		"return":                     returns(errReturn),
		"break":                      returns(errBreak),
		"continue":                   returns(errContinue),
	}
}

func setOpaque(position int) func(*Project, []string) error {
	return func(p *Project, args []string) error {
		p.Set(args[position], opaque)
		return nil
	}
}

func (p *Project) set(args []string) error {
	name, values := args[0], args[1:]
	scope := p.vars
	if at := slices.Index(values, "CACHE"); at >= 0 && len(values)-at >= 3 {
		if _, cached := p.cache[name]; !cached || values[at+1] == "INTERNAL" || values[len(values)-1] == "FORCE" {
			p.cache[name] = strings.Join(values[:at], ";")
		}
		return nil
	}
	if variable, isEnv := strings.CutPrefix(name, "ENV{"); isEnv {
		name, scope = strings.TrimSuffix(variable, "}"), p.env
	} else if len(values) > 0 && values[len(values)-1] == "PARENT_SCOPE" {
		if len(p.parents) == 0 {
			return nil
		}
		values, scope = values[:len(values)-1], p.parents[len(p.parents)-1]
	}
	if scope[name] = strings.Join(values, ";"); len(values) == 0 {
		delete(scope, name)
	}
	return p.needKnown(name)
}

func (p *Project) unset(args []string) error {
	if len(args) > 1 && args[1] == "CACHE" {
		delete(p.cache, args[0])
		return nil
	}
	return p.set(args)
}

func (p *Project) option(args []string) error {
	if _, set := p.Lookup(args[0]); !set {
		p.cache[args[0]] = "OFF"
		if len(args) > 2 {
			p.cache[args[0]] = args[2]
		}
	}
	return nil
}

func (p *Project) message(args []string) error {
	if len(args) == 0 || args[0] != "FATAL_ERROR" && args[0] != "SEND_ERROR" {
		return nil
	}
	text := strings.Join(strings.Fields(strings.ReplaceAll(strings.Join(args[1:], ""), opaque, "...")), " ")
	text, _, _ = strings.Cut(text, " Possible reasons")
	if p.lastMissing != "" && (strings.Contains(text, p.lastMissing) || strings.Contains(text, "not found")) {
		return p.fail(FileMissing, p.lastMissing, "%s", text)
	}
	return p.fail(Fatal, "", "%s", text)
}

// ownModules are CMake's own modules whose commands are among the builtins.
var ownModules = []string{"CMakeFindDependencyMacro", "CheckCXXCompilerFlag"}

func (p *Project) includeCommand(args []string) error {
	groups := groupArgs(args[1:], "OPTIONAL", "RESULT_VARIABLE", "NO_POLICY_SCOPE")
	result := path.Clean(args[0])
	var err error
	switch {
	case slices.Contains(ownModules, args[0]):
	case !path.IsAbs(args[0]):
		return p.outside("include(%s) is outside the evaluated subset", args[0])
	case p.v.IsFile(result):
		err = p.include(result)
	case groups.has("OPTIONAL"):
		result = "NOTFOUND"
	default:
		return p.fail(FileMissing, result, "include could not find requested file: %s", args[0])
	}
	for _, name := range groups["RESULT_VARIABLE"] {
		p.Set(name, result)
	}
	return err
}

func (p *Project) includeGuard([]string) error {
	file := p.Get("CMAKE_CURRENT_LIST_FILE")
	if p.guarded[file] {
		return errReturn
	}
	p.guarded[file] = true
	return nil
}

func (p *Project) filenameComponent(args []string) error {
	name := args[1]
	if (args[2] == "ABSOLUTE" || args[2] == "REALPATH") && !path.IsAbs(name) {
		name = "/project/" + name // the user's source folder, which is not in the image
	}
	switch args[2] {
	case "PATH", "DIRECTORY":
		name = strings.TrimRight(name, "/")
		if at := strings.LastIndex(name, "/"); at >= 0 {
			name = name[:max(at, 1)]
		} else if args[1] == "/" {
			name = "/"
		} else {
			name = ""
		}
	case "NAME":
		name = name[strings.LastIndex(name, "/")+1:]
	case "ABSOLUTE":
		name = path.Clean(name)
	case "REALPATH":
		name = cmp.Or(p.v.Real(path.Clean(name)), path.Clean(name))
	default:
		return p.outside("get_filename_component(%s) is outside the evaluated subset", args[2])
	}
	p.Set(args[0], name)
	return nil
}

func (p *Project) file(args []string) error {
	switch {
	case args[0] == "GLOB" && !slices.Contains(args, "RELATIVE"):
		var matches []string
		for _, pattern := range args[2:] {
			if strings.Count(pattern, "*") > 4 {
				return p.outside("the pattern %q is too wide", pattern)
			}
			matches = append(matches, p.v.Glob(pattern)...)
			if err := p.spend(len(matches), 0); err != nil {
				return err
			}
		}
		slices.Sort(matches)
		p.Set(args[1], strings.Join(matches, ";"))
	case args[0] == "TO_CMAKE_PATH" && len(args) == 3:
		p.Set(args[2], strings.ReplaceAll(strings.TrimRight(args[1], "/"), ":", ";"))
	case args[0] == "REAL_PATH" && len(args) == 3:
		return p.filenameComponent([]string{args[2], args[1], "REALPATH"})
	default:
		return p.outside("file(%s) is outside the evaluated subset", args[0])
	}
	return nil
}

func (p *Project) executeProcess(args []string) error {
	groups := groupArgs(args, "COMMAND", "OUTPUT_VARIABLE", "ERROR_VARIABLE", "RESULT_VARIABLE", "WORKING_DIRECTORY", "TIMEOUT",
		"OUTPUT_STRIP_TRAILING_WHITESPACE", "ERROR_STRIP_TRAILING_WHITESPACE", "OUTPUT_QUIET", "ERROR_QUIET")
	results := map[string]string{"OUTPUT_VARIABLE": opaque, "ERROR_VARIABLE": opaque, "RESULT_VARIABLE": opaque}
	if argv := groups["COMMAND"]; len(argv) > 0 && p.Run != nil && !strings.Contains(strings.Join(argv, ""), opaque) {
		if output, known := p.Run(argv); known {
			results = map[string]string{"OUTPUT_VARIABLE": output.Stdout, "ERROR_VARIABLE": output.Stderr, "RESULT_VARIABLE": strconv.Itoa(output.Status)}
		}
	}
	for keyword, value := range results {
		for _, name := range groups[keyword] {
			p.Set(name, value)
		}
	}
	return nil
}

// PolicyMinimum is the variable that lets CMake 4 read files that were written for a CMake older than 3.5.
const PolicyMinimum = "CMAKE_POLICY_VERSION_MINIMUM"

func (p *Project) policy(args []string) error {
	if args[0] != "VERSION" || len(args) < 2 {
		return nil
	}
	oldest, newest, _ := strings.Cut(args[1], "...")
	if version.Find(oldest).Compare(p.Version) > 0 {
		return p.fail(Fatal, "", "CMake %s or higher is required", oldest)
	}
	fromEnv, _ := p.lookupEnv(PolicyMinimum)
	if p.Version.AtLeast(4) && !version.Find(cmp.Or(newest, oldest)).AtLeast(3, 5) && !version.Find(cmp.Or(p.Get(PolicyMinimum), fromEnv)).AtLeast(3, 5) {
		return p.fail(PolicyTooOld, p.Get("CMAKE_CURRENT_LIST_FILE"), "Compatibility with CMake < 3.5 has been removed from CMake")
	}
	return nil
}
