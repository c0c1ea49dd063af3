// Package source reads kustomizations and addon directories, with positions, and
// checks all that they name before kustomize sees any of it: that it exists, is
// within the limits, and needs no connection or program that was not allowed.
package source

import (
	"path"
	"path/filepath"

	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Options say what a build may reach.
type Options struct {
	Unrestricted bool // files outside a kustomization's own directory
	Remote       bool
	Helm         bool
}

// Graph is a source directory and all that it builds on. Remote sources are not followed.
type Graph struct {
	Root           *Kustomization
	Kustomizations []*Kustomization // each once, bases before their overlays
	Files          []*YAML          // the resources, patches and settings, each once

	// NamesAbsolutePath is set if the result depends on where the checkout lies.
	NamesAbsolutePath bool

	tree  *tree.Tree
	dirs  map[string]*Kustomization
	files map[string]*YAML
	read  map[string]tree.Digest

	extents map[string]extent // by directory, once it is walked to its end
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
func (g *Graph) HasRead(file string) bool { return g.read[file] != tree.Digest{} }

// Digest identifies a kustomization together with the files and bases that it
// names. It holds only for a graph that was loaded without Options.Remote.
func (g *Graph) Digest(k *Kustomization) tree.Digest { return g.extents[k.Dir].digest }

// Warnings are the deprecation warnings of every kustomization in the graph.
func (g *Graph) Warnings() []*finding.Finding {
	var warnings []*finding.Finding
	for _, k := range g.Kustomizations {
		warnings = append(warnings, k.Deprecations...)
	}
	return warnings
}

func (g *Graph) name(k *Kustomization, value string) string {
	if filepath.IsAbs(value) {
		return g.tree.Name(value)
	}
	return path.Join(k.Dir, filepath.ToSlash(value))
}

type contentKey struct {
	dir, file string
	digest    tree.Digest
}

// Loader parses each distinct file once, however many targets read it. The zero
// Loader is ready, and safe for concurrent use.
type Loader struct {
	kustomizations memo.Map[contentKey, *Kustomization]
	files          memo.Map[contentKey, *YAML]
}

// Load reads dir and all that it names through files. It reports every problem
// that it meets, not only the first.
func (l *Loader) Load(files *tree.Tree, dir string, options Options) (*Graph, error) {
	graph := &Graph{tree: files, dirs: map[string]*Kustomization{}, files: map[string]*YAML{}, read: map[string]tree.Digest{}, extents: map[string]extent{}}
	w := walk{loader: l, files: files, options: options, graph: graph}
	graph.Root = w.root(dir)
	if len(w.problems) > 0 {
		return nil, finding.Join(w.problems)
	}
	return graph, nil
}
