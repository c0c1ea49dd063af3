package split

import (
	"bytes"
	"maps"
	"path"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Result is a split that is checked, and not yet written.
type Result struct {
	Flavors      []*Flavor // each after its parent
	Bases        []*Directory
	Components   []*Directory
	Unsplit      []Unsplit
	QuotesMatter bool // a template quotes a variable, which only quotes: keep preserves
	OrderMatters bool // order: source changes the templates less than kustomize's order does
	Warnings     []*finding.Finding
}

// Directory is a kustomization with its files. Its paths are within the output directory.
type Directory struct {
	Dir        string
	Files      map[string][]byte // by their names within Dir
	Parent     string            // the directory that it stands on, or ""
	Components []string
}

// Flavor is the directory that one template became.
type Flavor struct {
	Directory
	Template *Template
	Family   string // the directory at the bottom of its stack

	Added, Changed, Deleted int // objects, against its parent
	LostComments            int // the lines that only the sources have, once the template is generated
}

// Unsplit is a template that stays hand-written.
type Unsplit struct {
	File   string
	Causes []*finding.Finding
}

func causesOf(unsplit []Unsplit) error {
	return finding.Join(slice.FlatMap(unsplit, func(u Unsplit) []*finding.Finding { return u.Causes }))
}

func newFlavor(name string, t *Template) *Flavor {
	return &Flavor{Directory: Directory{Dir: name}, Template: t}
}

// LinesBefore counts the lines of the template.
func (f *Flavor) LinesBefore() int { return countLines(f.Template.Data) }

// Lines counts the lines of all the directory's files.
func (d *Directory) Lines() int { return slice.Sum(slices.Collect(maps.Values(d.Files)), countLines) }

func countLines(data []byte) int {
	return bytes.Count(bytes.TrimSuffix(data, []byte("\n")), []byte("\n")) + 1
}

// IsFarFromBase reports whether the overlay undoes so much of the base that it is
// longer than the template was.
func (f *Flavor) IsFarFromBase() bool { return f.Deleted > f.Changed && f.Lines() > f.LinesBefore() }

// Directories lists the bases, the flavors and the Components.
func (r *Result) Directories() []*Directory {
	flavors := slice.Map(r.Flavors, func(f *Flavor) *Directory { return &f.Directory })
	return slices.Concat(r.Bases, flavors, r.Components)
}

// SharesAnything reports whether any directory stands on another or uses a Component.
func (r *Result) SharesAnything() bool {
	shares := func(dir *Directory) bool { return dir.Parent != "" || len(dir.Components) > 0 }
	return slices.ContainsFunc(r.Directories(), shares)
}

// ExistingParents lists the directories that flavors stand on, and that were there before.
func (r *Result) ExistingParents() []string {
	parents := slice.Map(r.Flavors, func(f *Flavor) string { return f.Parent })
	isOld := func(parent string) bool {
		return parent != "" && slice.All(r.Directories(), func(dir *Directory) bool { return dir.Dir != parent })
	}
	return slice.Unique(slice.Filter(parents, isOld))
}

// paths returns the files by their names within the output directory.
func (d *Directory) paths() map[string][]byte {
	files := map[string][]byte{}
	for name, data := range d.Files {
		files[path.Join(d.Dir, name)] = data
	}
	return files
}

func (r *Result) paths() map[string][]byte {
	files := map[string][]byte{}
	for _, dir := range r.Directories() {
		maps.Copy(files, dir.paths())
	}
	return files
}
