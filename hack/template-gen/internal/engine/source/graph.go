// Package source reads kustomizations and addon directories, with positions, and
// checks all that they name before kustomize sees any of it: that it exists, is
// within the limits, and needs no connection or program that was not allowed. It
// follows a remote source like a local one, once package remote has fetched it.
package source

import (
	"fmt"
	"path"
	"path/filepath"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/remote"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// Options say what a build may reach.
type Options struct {
	Unrestricted bool // files outside a kustomization's own directory
	Remote       bool
	Helm         bool
	NoExec       bool // overrides Helm
}

// mayRead is kustomize's load restrictor, which is always on in a remote kustomization.
func (o Options) mayRead(dir, file string) bool {
	return o.Unrestricted && !tree.IsRemote(dir) || tree.Within(dir, file)
}

// Graph is a source directory and all that it builds on.
type Graph struct {
	Root           *Kustomization
	Kustomizations []*Kustomization // each once, bases before their overlays
	Files          []*YAML          // the resources, patches and settings, each once

	// NamesAbsolutePath is set if the result depends on where the checkout lies.
	NamesAbsolutePath bool
	Remotes           []Remote
	ChartCopies       []ChartCopy

	hasSchema bool
	loader    *Loader
	options   Options
	tree      *tree.Tree
	dirs      map[string]*Kustomization
	files     map[string]*YAML
	hasRead   map[string]bool
	fetched   map[written]string // the name that each URL has in the tree
	pulled    map[string]string  // the directory of each pulled chart, by the place where kustomize would put it
	charts    []usedChart

	contents map[string]Contents // by directory, once it is walked to its end
}

// Contents sums up a kustomization and all that it builds on.
type Contents struct {
	Digest   tree.Digest // of its directory's name, and of every file that it reads
	HasChart bool
	// Unforeseen is set if its build may read files that Digest does not cover.
	// That is so if it builds plugin configs from a directory, where a patch can change a path.
	Unforeseen bool

	depth, uses int
}

// Dir returns the kustomization that a path in k leads to, or nil.
func (g *Graph) Dir(k *Kustomization, value string) *Kustomization { return g.dirs[g.name(k, value)] }

// YAML returns the file or the inline text that a ref of k stands for, or nil.
func (g *Graph) YAML(k *Kustomization, ref Ref) *YAML {
	if ref.Inline != nil {
		return ref.Inline
	}
	return g.files[g.name(k, ref.Value)]
}

// Read returns a file that k names.
func (g *Graph) Read(k *Kustomization, value string) (*tree.File, error) {
	return g.tree.Read(g.name(k, value))
}

// HasRead reports whether a file, named without symbolic links, is one of the graph's.
func (g *Graph) HasRead(file string) bool { return g.hasRead[file] }

// Open returns a file that k names during the build, after the checks that Load makes.
func (g *Graph) Open(k *Kustomization, value string) (*tree.File, error) {
	name, err := g.nameDuringBuild(k, value)
	if err != nil {
		return nil, err
	}
	file, err := g.tree.Read(g.inPulledChart(name))
	if err != nil {
		return nil, Unreadable(finding.Pos{}, fmt.Sprintf("%.200q", finding.Readable(name)), err)
	}
	if g.inPulledChart(name) == name {
		name = file.Path
	}
	if !remote.IsHTTP(value) && !g.options.mayRead(k.Dir, name) {
		return nil, restricted(finding.Pos{}, k.Dir, name)
	}
	if !g.HasRead(file.Path) {
		if _, err := g.loader.parse(file); err != nil {
			return nil, err
		}
	}
	return file, nil
}

// nameDuringBuild also fetches a URL that a patch has put into a plugin's config.
func (g *Graph) nameDuringBuild(k *Kustomization, value string) (string, error) {
	if g.fetched[written{k.Dir, value}] != "" || !remote.IsHTTP(value) {
		return g.name(k, value), nil
	}
	found, err := g.fetch(k, remote.Request{Pos: k.Pos(), URL: value, MayBeFile: true})
	return found.Name, err
}

// OpenYAML is Open for a file that holds YAML.
func (g *Graph) OpenYAML(k *Kustomization, value string) (*YAML, error) {
	file, err := g.Open(k, value)
	if err != nil {
		return nil, err
	}
	return g.loader.parse(file)
}

// Abs is the absolute path of a file or directory, for kustomize's plugins. That of a remote one is made up.
func (g *Graph) Abs(name string) string {
	if tree.IsRemote(name) {
		_, within := tree.SplitRemote(name)
		name = path.Join("remote", within)
	}
	return g.tree.Abs(name)
}

// Contents sums up one of the graph's kustomizations.
func (g *Graph) Contents(k *Kustomization) Contents { return g.contents[k.Dir] }

// HasSchema reports whether any kustomization names an OpenAPI schema.
func (g *Graph) HasSchema() bool { return g.hasSchema }

// Warnings are the deprecation warnings of the project's own kustomizations in the graph.
func (g *Graph) Warnings() []*finding.Finding {
	var warnings []*finding.Finding
	for _, k := range g.Kustomizations {
		if !tree.IsRemote(k.Dir) {
			warnings = append(warnings, k.Deprecations...)
		}
	}
	return warnings
}

// name is what a path or a URL in k is called in the tree.
func (g *Graph) name(k *Kustomization, value string) string {
	if name := g.fetched[written{k.Dir, value}]; name != "" {
		return name
	}
	return g.localName(k, value)
}

func (g *Graph) localName(k *Kustomization, value string) string {
	if filepath.IsAbs(value) && !tree.IsRemote(k.Dir) && !tree.IsRemote(value) {
		return g.tree.Name(value)
	}
	return tree.Join(k.Dir, filepath.ToSlash(value))
}
