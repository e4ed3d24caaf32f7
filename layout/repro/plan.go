// Package repro plans how to lay a snapshot's tree over a base image, so that the reported failure happens under real tools.
package repro

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gpuroot/gpuroot/images/tree"
	"github.com/gpuroot/gpuroot/layout/distill"
	"github.com/gpuroot/gpuroot/layout/snapshot"
	"github.com/gpuroot/gpuroot/layout/view"
)

// Part is one entry to add to the base. A file's bytes are Text followed by those of From.
type Part struct {
	tree.Meta

	Path string // free of links
	Text []byte

	Donor *Donor // nil where nothing is copied
	From  string

	StandIn bool // it only imitates the reported file
	// Implied is set for what comes along with a reported file, such as the other headers of its folder.
	Implied bool
}

// Plan is a reproduction.
type Plan struct {
	Parts    []Part
	Env      view.Env
	Warnings []string
	// LoaderDirs are in the reporter's ld.so.cache, which cannot be laid over the base's. ldconfig has to be given them.
	LoaderDirs []string

	tree *tree.Tree
}

// Over is the base with the reproduction's names and variables. The added files have no content.
func (p *Plan) Over(base view.System) view.System {
	base.Tree, base.Env = p.tree, base.Env.With(p.Env)
	return base
}

type planner struct {
	Plan

	reported view.View
	typed    bool
	base     *Donor
	donors   []*Donor
	editor   *tree.Editor
	// taken remembers the donor's folder that each reported folder has drawn on, so that siblings match.
	taken map[string]supplied
}

// New plans a reproduction. Programs and libraries come from the donors, in order, or else from the base.
// Nothing of the base is replaced.
func New(reported *snapshot.Snapshot, base *Donor, donors ...*Donor) (*Plan, error) {
	p := &planner{
		Plan: Plan{Env: reported.Env}, reported: view.New(reported.System), typed: reported.From == "",
		base: base, donors: append(slices.Clip(donors), base), editor: base.system.Tree.Edit(), taken: map[string]supplied{},
	}
	var entries []tree.Found
	reported.Tree.Walk("/", func(found tree.Found) bool {
		entries = append(entries, found)
		return true
	})
	// Folders and links shape the paths, and a file with a version picks the donor for those beside it.
	slices.SortStableFunc(entries, func(a, b tree.Found) int { return cmp.Compare(p.turn(a), p.turn(b)) })
	for _, entry := range entries {
		if err := p.lay(entry); err != nil {
			return nil, err
		}
	}
	for _, part := range slices.Clone(p.Parts) {
		if err := p.bringCompanions(part); err != nil {
			return nil, err
		}
	}
	p.compareTools()
	p.tree = p.editor.Tree()
	return &p.Plan, nil
}

func (p *planner) turn(entry tree.Found) int {
	switch {
	case entry.Kind != tree.File:
		return 0
	case wantedVersion(p.reported, entry.Path) != nil:
		return 1
	}
	return 2
}

var (
	systemFolder = regexp.MustCompile(`^/(usr/)?(s?bin|lib(64|exec)?|include|share|etc|var)(/|$)`)
	ofToolkit    = regexp.MustCompile(`(?i)cuda|/nv|libnv|rocm|hip|hsa|amd|aomp|llvm|clang|lld|omptarget|ptxas|fatbinary|/crt(/|$)|device_functions|curand`)
)

// belongs reports whether an entry is part of the reported layout, and not of the reporter's operating system.
func (p *planner) belongs(name string) bool {
	return p.typed || !systemFolder.MatchString(name) || ofToolkit.MatchString(strings.ReplaceAll(name, "amd64", ""))
}

func (p *planner) lay(entry tree.Found) error {
	if entry.Path == "/etc/ld.so.cache" {
		p.noteLoaderCache()
		return nil
	}
	if !p.belongs(entry.Path) || entry.Kind == tree.Special {
		return nil
	}
	part := Part{Meta: entry.Meta, Path: entry.Path}
	if _, err := p.editor.Tree().Lookup(entry.Path); err != nil && entry.Kind == tree.File {
		p.fill(&part, entry)
	}
	return p.add(part)
}

// add places a part unless its name is taken.
func (p *planner) add(part Part) error {
	if _, err := p.editor.Tree().Lookup(part.Path); err == nil {
		return nil
	}
	part.Layer, part.UID, part.GID = 0, 0, 0
	var err error
	if part.Path, err = p.editor.Put(part.Path, tree.New(part.Meta)); err != nil {
		return fmt.Errorf("the base is in the way: %w", err)
	}
	p.Parts = append(p.Parts, part)
	return nil
}

// fill gives a file its bytes: the reported text, a donor's file, or a stand-in.
func (p *planner) fill(part *Part, entry tree.Found) {
	content, err := entry.Content()
	_, isBinary := distill.AsBinary(content)
	isText := err == nil && !isBinary
	if isText && !strings.HasSuffix(entry.Path, ".h") {
		part.Text = content
		return
	}
	source, found := p.supply(entry.Path, isBinary)
	part.Donor, part.From = source.donor, source.file
	switch {
	case isText && (!found || source.donor.look().Text(source.file) != string(content)):
		part.Text = content // a header is kept as a few lines, and those come first
	case !found:
		part.Text, part.StandIn = standIn(p.reported, entry), true
	}
}

func (p *planner) noteLoaderCache() {
	for line := range strings.Lines(p.reported.Text("/etc/ld.so.cache")) {
		_, file, _ := strings.Cut(strings.TrimSpace(line), " => ")
		if dir := path.Dir(file); path.IsAbs(dir) && p.belongs(dir) && !slices.Contains(p.LoaderDirs, dir) {
			p.LoaderDirs = append(p.LoaderDirs, dir)
		}
	}
}
