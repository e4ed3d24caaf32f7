package repro

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/tool"
	"github.com/gpuroot/gpuroot/layout/toolkit"
	"github.com/gpuroot/gpuroot/layout/version"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Donor is a system whose real files may fill a reproduction.
type Donor struct {
	Name string

	system    view.System
	files     map[string][]string // by name without a version
	inventory func() toolkit.Inventory
}

// NewDonor indexes a system's files.
func NewDonor(name string, system view.System) *Donor {
	d := &Donor{Name: name, system: system, files: map[string][]string{}}
	d.inventory = sync.OnceValue(func() toolkit.Inventory { return toolkit.Discover(system) })
	system.Tree.Walk("/", func(found tree.Found) bool {
		if found.Kind == tree.File {
			d.files[stem(found.Path)] = append(d.files[stem(found.Path)], found.Path)
		}
		return true
	})
	return d
}

var versionInName = regexp.MustCompile(`(\.so)\..*$|^(clang)-[\d.]+$|\.amdgcn(\.bc)$`)

func stem(file string) string { return versionInName.ReplaceAllString(path.Base(file), "$1$2$3") }

// look starts a view, which a donor does not keep, so that it can serve several plans at once.
func (d *Donor) look() view.View { return view.New(d.system) }

// supplied is a donor's file.
type supplied struct {
	donor *Donor
	file  string
}

// wantedVersion is the version of a clang, an nvcc or a bitcode file, or nil.
func wantedVersion(v view.View, file string) version.Version {
	if install, ok := tool.ClangAt(v, file); ok {
		return install.Version.Cut(1)
	}
	if name := stem(file); name != "nvcc" && name != "ocml.bc" {
		return nil
	}
	facts, _ := v.Binary(file)
	return version.Find(facts.Version).Cut(1)
}

// supply picks the donors' file that is most like a reported one.
func (p *planner) supply(file string, isBinary bool) (supplied, bool) {
	var best supplied
	var bestScore []int
	wanted, sibling := wantedVersion(p.reported, file), p.taken[path.Dir(file)]
	for _, donor := range p.donors {
		for _, candidate := range donor.files[stem(file)] {
			if strings.Contains(candidate, "/linux/") && !strings.Contains(file, "/linux/") { // the kernel has a cuda.h too
				continue
			}
			score := []int{0, 0, 0, commonTail(file, candidate)}
			if isBinary && stem(file) == "nvcc" {
				_, isReal := donor.look().Binary(candidate)
				score[0] = boolScore(isReal)
			}
			if wanted != nil {
				score[1] = -abs(wantedVersion(donor.look(), candidate).Major() - wanted.Major())
			}
			score[2] = boolScore(sibling.donor == donor && path.Dir(sibling.file) == path.Dir(candidate))
			if bestScore == nil || slices.Compare(score, bestScore) > 0 {
				best, bestScore = supplied{donor, candidate}, score
			}
		}
	}
	if bestScore != nil && wanted != nil && (sibling.donor == nil || stem(file) == "clang") {
		p.taken[path.Dir(file)] = best
	}
	if bestScore != nil && bestScore[1] != 0 {
		p.warn("%s is of version %s, but the nearest that could be had is %s", file, wanted, wantedVersion(best.donor.look(), best.file))
	}
	return best, bestScore != nil
}

func boolScore(b bool) int {
	if b {
		return 1
	}
	return 0
}

func abs(n int) int { return max(n, -n) }

func commonTail(a, b string) int {
	x, y := strings.Split(path.Dir(a), "/"), strings.Split(path.Dir(b), "/")
	n := 0
	for n < len(x) && n < len(y) && x[len(x)-1-n] == y[len(y)-1-n] {
		n++
	}
	return n
}

var (
	// tracked are the files that a model looks for. They are there only if the snapshot says so.
	tracked    = regexp.MustCompile(`^(cuda\.h|device_functions\.h|cccl|thrust)$`)
	cudaHeader = regexp.MustCompile(`^(crt|nv|cuda|(cuda|device|driver|vector|sm_\d+|surface|texture|channel|builtin|library|host|math|common|fatbinary)_.*)$`)
)

// bringCompanions adds what a real file cannot work without, and that no snapshot lists.
func (p *planner) bringCompanions(part Part) error {
	if part.Donor == nil {
		return nil
	}
	from, to := path.Dir(part.From), path.Dir(part.Path)
	var err error
	switch stem(part.From) {
	case "cuda_runtime.h":
		err = p.bring(part.Donor, from, to, func(name string) bool { return from != "/usr/include" || cudaHeader.MatchString(name) })
	case "hip_runtime.h", "hsa.h", "host_config.h":
		err = p.bring(part.Donor, from, to, everything)
	case "ocml.bc":
		err = p.bring(part.Donor, from, to, func(name string) bool { return !p.knownAbsent(to + "/" + name) })
	case "nvcc":
		err = p.bring(part.Donor, from, to, func(name string) bool { return name == "crt" })
	case "hipconfig", "hipcc":
		err = p.bring(part.Donor, from, to, func(name string) bool { return strings.HasPrefix(name, "hip") && strings.Contains(name, ".p") })
	case "clang":
		err = p.bringResources(part)
	}
	if err != nil {
		return err
	}
	return p.bringLibraries(part)
}

func everything(string) bool { return true }

func (p *planner) knownAbsent(name string) bool {
	v := view.New(p.reported.System)
	return !v.Exists(name) && len(v.Doubts()) == 0
}

// bring copies the entries of a donor's folder that wanted picks, with all that is below them.
func (p *planner) bring(donor *Donor, from, to string, wanted func(name string) bool) (err error) {
	from = donor.look().Real(from)
	donor.system.Tree.Walk(from, func(found tree.Found) bool {
		relative := strings.TrimPrefix(found.Path, from+"/")
		isTracked := tracked.MatchString(relative) || toolkit.IsMarker(found.Path)
		if err != nil || !strings.Contains(relative, "/") && !wanted(relative) || isTracked && p.knownAbsent(to+"/"+relative) {
			return false
		}
		part := Part{Meta: found.Meta, Path: to + "/" + relative, Implied: true}
		if target, ok := donor.look().Stat(found.Path); ok && target.Kind == tree.File {
			part.Meta, part.Donor, part.From = target.Meta, donor, target.Path
		}
		err = p.add(part)
		return true
	})
	return err
}

// bringResources gives a clang its own headers, in the folder that it will look in.
func (p *planner) bringResources(part Part) error {
	have, ok := tool.ClangAt(part.Donor.look(), part.From)
	if !ok {
		return nil
	}
	own := path.Dir(path.Dir(part.Path)) + strings.TrimPrefix(have.ResourceDir, have.Prefix())
	if reported, ok := tool.ClangAt(p.reported, part.Path); ok && reported.ResourceDir != own {
		if err := p.add(Part{Meta: tree.NewLink(reported.ResourceDir).Meta, Path: own, Implied: true}); err != nil {
			return err
		}
	}
	return p.bring(part.Donor, have.ResourceDir+"/include", own+"/include", everything)
}

// bringLibraries puts the system libraries that a donor's program needs, and the base lacks, where the loader looks.
func (p *planner) bringLibraries(part Part) error {
	isProgram := part.Mode&0o111 != 0 && ofToolkit.MatchString(part.From) && !strings.HasSuffix(stem(part.From), "config")
	if part.Donor == p.base || !isProgram && !strings.Contains(path.Base(part.From), ".so") {
		return nil
	}
	facts, _ := part.Donor.look().Binary(part.From)
	for _, name := range facts.Needed {
		if toolkit.IsMarker("/lib/"+name) || tool.NewLoader(p.base.look()).Open(name, "") != "" {
			continue
		}
		found, ok := part.Donor.look().Stat(tool.NewLoader(part.Donor.look()).Open(name, part.From))
		library := Part{Path: tool.SystemLibraryDirs(p.base.look())[1] + "/" + name, Donor: part.Donor, From: found.Path, Implied: true}
		if _, err := p.editor.Tree().Lookup(library.Path); !ok || err == nil {
			continue
		}
		library.Meta = found.Meta
		if err := p.add(library); err != nil {
			return err
		}
		if err := p.bringLibraries(library); err != nil {
			return err
		}
	}
	return nil
}
