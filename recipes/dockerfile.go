package recipes

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"github.com/gpuroot/gpuroot/layout/repair"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"sh": ShellWord, "quoted": doubleQuoted, "comment": comment, "join": strings.Join,
		"install": func(d dockerfileData, packages []string) installStep { return installStep{d, packages} },
	}).ParseFS(templateFiles, "templates/*"))
})

func render[T any](name string, data T) (string, error) {
	var out strings.Builder
	err := templates().ExecuteTemplate(&out, name+".tmpl", data)
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return "", refusal
	}
	return out.String(), err
}

// dockerfileData is what the templates see.
type dockerfileData struct {
	*Recipe

	Header        []string
	Repairs       string
	Tools         tools
	CIPackages    []string
	Compiler      compiler
	Origin        source
	GitSource     string
	SourceFolders []string
	CUDARoots     *cudaRoots
	ROCmRoots     *rocmRoots
	Devices       []device
	Settings      []setting
	ArchList      string
	ClangOptions  []string
	IsBootstrap   bool
}

type installStep struct {
	dockerfileData

	Packages []string
}

func (r *Recipe) data() dockerfileData {
	d := dockerfileData{
		Recipe: r, Tools: r.tools, Compiler: r.compiler, Origin: r.source, GitSource: r.gitSource(), SourceFolders: r.sourceFolders(),
		CUDARoots: r.cuda, ROCmRoots: r.rocm, Devices: r.devices(), Settings: r.settings(), ArchList: r.archNames(" "),
		ClangOptions: r.clangOptions(), IsBootstrap: r.Mode == Bootstrap,
	}
	d.Tools.Packages, d.Compiler.Packages = r.withCcache()
	if r.tools.Distro.Manager != "" {
		d.CIPackages = r.tools.Distro.packagesFor(r.repaired(), ciNeeds...)
	}
	return d
}

// Dockerfile writes the recipe. It stands alone: its header gives the command that builds it without gpuroot.
func (r *Recipe) Dockerfile() (string, error) {
	if r.Base.IsHost() {
		return "", refuse("a live machine is no base for a Dockerfile; pass -o cmake")
	}
	d := r.data()
	var err error
	if d.Header, err = r.Base.howToBuild(cmp.Or(r.source.Dir, ".")); err != nil {
		return "", err
	}
	if d.Repairs, err = repairStages(r.Base, r.Plan, "base", r.Env); err != nil {
		return "", err
	}
	return render("Dockerfile", d)
}

// clangOptions are the defaults with which the finished compiler needs no flags.
func (r *Recipe) clangOptions() []string {
	var options []string
	if r.cuda != nil {
		options = append(options, "--cuda-path="+r.cuda.Root)
		if newest := tool.ReleaseOf(version.Version{r.Release.Major}).NewestCUDA; r.cuda.Toolkit.Version.Compare(newest) > 0 {
			options = append(options, "-Wno-unknown-cuda-version") // OpenMP reads none of the toolkit's headers
		}
	}
	if r.rocm != nil {
		options = append(options, "--rocm-device-lib-path="+r.rocm.DeviceLibs)
		if r.rocm.CodeObject != 0 {
			options = append(options, fmt.Sprint("-mcode-object-version=", r.rocm.CodeObject))
		}
	}
	if r.LinkPlugins && r.uses(toolkit.CUDA) {
		options = append(options, "-Wl,--allow-shlib-undefined") // libomptarget needs a driver that the build has not got
	}
	if r.Mode == Runtimes {
		options = append(options, r.optionsForOwnPrefix()...)
	}
	for i, option := range options {
		options[i] = repair.QuoteForClang(option)
	}
	return options
}

// optionsForOwnPrefix tell a packaged clang of runtimes that are not under its own prefix.
func (r *Recipe) optionsForOwnPrefix() []string {
	headers := r.Prefix + "/include"
	if !r.Release.DevicePerTriple {
		headers = r.Prefix + "/lib/clang/" + r.major() + "/include"
	}
	options := []string{"-isystem" + headers, "-L" + r.Prefix + "/lib", "-Wl,-rpath," + r.Prefix + "/lib"}
	for _, d := range r.devices() {
		dir := r.Prefix + "/lib"
		if r.Release.Major >= 21 {
			dir += "/" + d.Triple
			options = append(options, "-Xoffload-linker-"+d.Triple, "-L"+dir)
		}
		options = append(options, "--libomptarget-"+d.Runtime+"-bc-path="+dir)
	}
	return options
}

// User is the base's user, to go back to after the steps that need root.
func (d dockerfileData) User() (string, error) { return userWord(d.Base.User) }
