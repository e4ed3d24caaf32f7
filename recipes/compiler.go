package recipes

import (
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// compiler is the built clang that the runtimes mode works with.
type compiler struct {
	Prefix   string
	Packages []string
	LLVMApt  bool // the packages are LLVM's own

	// Image and ImagePrefix say where it is copied from, if it is.
	Image, ImagePrefix string

	version version.Version // in full, where it is known
}

func (r *Recipe) chooseCompiler() error {
	if r.Mode == Bootstrap {
		r.note("Mode bootstrap, as asked: clang and lld are built from source too.")
		return nil
	}
	if r.ClangFrom != nil {
		r.Mode = Runtimes
		return r.takeClangFromImage()
	}
	why := r.findClang()
	switch {
	case why != "":
		r.Mode = Runtimes
		r.note("Mode runtimes: %s.", why)
	case r.Mode == Runtimes:
		return refuse("no upstream clang %d with its development files is in the base or packaged for %s; pass --clang-from IMAGE or --mode bootstrap",
			r.Release.Major, r.tools.Distro.Name)
	default:
		r.Mode = Bootstrap
		r.note("Mode bootstrap, which takes hours on a few cores: no upstream clang %d is in the base or packaged for %s. --clang-from IMAGE avoids that.",
			r.Release.Major, r.tools.Distro.Name)
	}
	return checkCMakePath(r.compiler.Prefix)
}

// findClang says where a clang can be had, or returns "".
func (r *Recipe) findClang() string {
	d, packaged := r.tools.Distro, "/usr/lib/llvm-"+r.major()
	for _, llvm := range r.upstreamClangs(r.Plan.Inventory) {
		missing := r.missingFrom(llvm)
		if len(missing) == 0 || llvm.Root == packaged && d.Manager == apt {
			r.compiler = compiler{Prefix: llvm.Root, Packages: missing, version: llvm.Version}
			return "the base has clang " + llvm.Version.String() + " in " + llvm.Root
		}
	}
	if r.Release.Ref == mainRef || r.Base.IsHost() || !d.llvmApt && !slices.Contains(d.clangs, r.Release.Major) {
		return ""
	}
	r.compiler = compiler{Prefix: packaged, Packages: append([]string{"clang-" + r.major()}, r.missingFrom(&toolkit.Toolkit{})...)}
	if slices.Contains(d.clangs, r.Release.Major) {
		return d.Name + " packages clang " + r.major()
	}
	r.compiler.LLVMApt = true
	return "LLVM publishes packages of clang " + r.major() + " for " + d.Name
}

// upstreamClangs leaves out AMD's forks, whose runtimes and options differ.
func (r *Recipe) upstreamClangs(inventory toolkit.Inventory) []*toolkit.Toolkit {
	return slices.DeleteFunc(inventory.Of(toolkit.LLVM), func(t *toolkit.Toolkit) bool { return t.IsFork() || t.Version.Major() != r.Release.Major })
}

// missingFrom names the Debian packages of the parts that an LLVM lacks. Without clang-tools the link for NVIDIA
// says only that nvlink failed.
func (r *Recipe) missingFrom(llvm *toolkit.Toolkit) []string {
	var missing []string
	if !llvm.Has(toolkit.LinkerWrapper) || r.Release.DevicePerTriple && r.uses(toolkit.CUDA) && !llvm.Has(toolkit.NvlinkWrapper) {
		missing = append(missing, "clang-tools-"+r.major())
	}
	if !llvm.Has(toolkit.LLD) {
		missing = append(missing, "lld-"+r.major())
	}
	if !llvm.Has(toolkit.LLVMPackage) {
		missing = append(missing, "llvm-"+r.major()+"-dev")
	}
	return missing
}

func (r *Recipe) takeClangFromImage() error {
	donor := r.ClangFrom
	if donor.Reference == "" {
		return refuse("--clang-from takes an image in a registry")
	}
	loader := tool.NewLoader(view.New(donor.System))
	for _, llvm := range r.upstreamClangs(toolkit.Discover(donor.System)) {
		facts, _ := view.New(donor.System).Binary(llvm.Install.Binary)
		leansOutside := slices.ContainsFunc(facts.Needed, func(name string) bool {
			own := strings.HasPrefix(name, "libLLVM") || strings.HasPrefix(name, "libclang")
			return own && !view.Under(view.New(donor.System).Real(loader.Open(name, llvm.Install.Binary)), llvm.Root)
		})
		if len(r.missingFrom(llvm)) == 0 && !leansOutside && llvm.Root != "/usr" && plainPath.MatchString(llvm.Root) {
			r.compiler = compiler{Prefix: r.Prefix + "/clang", Image: donor.Reference, ImagePrefix: llvm.Root, version: llvm.Version}
			r.note("Mode runtimes: clang %s comes from %s.", llvm.Version, donor.Name)
			return nil
		}
	}
	return refuse("%s has no upstream clang %d that keeps lld, its libraries and LLVM's development files under one prefix of its own", donor.Name, r.Release.Major)
}
