package report

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Feeds finds the files whose content goes into a Secret. Only the kustomization that names such a
// file shows that, so it reads those of the project. It does not use a build's, since a report may be
// about a build that failed or that came from the cache.
type Feeds struct {
	Overlays []string // where to start

	files   *tree.Tree
	remotes *Remotes
	visited map[string]bool
	byFile  map[string][]secret.Feed
}

// feedsSecret reports whether all of a file is secret, because of how a kustomization uses it.
func (p *Printer) feedsSecret(name, text string) bool {
	f := p.Feeds
	if f.files == nil || f.remotes != p.Remotes {
		files, err := tree.OnDisk(p.Root)
		if err != nil {
			return true
		}
		f.files, f.remotes = files, p.Remotes
		f.visited, f.byFile = map[string]bool{}, map[string][]secret.Feed{}
		for _, overlay := range f.Overlays {
			f.visitDir(overlay)
		}
	}
	f.visitDirsAbove(name) // for a kustomization that no target uses
	if tree.IsRemote(name) && f.remotes != nil {
		f.visitDirsAbove(f.remotes.NamedAt(name).File)
	}
	return slices.ContainsFunc(f.byFile[f.resolved(name)], func(feed secret.Feed) bool { return feed.IsSecret(text) })
}

func (f *Feeds) visitDirsAbove(name string) {
	for ; name != path.Dir(name); name = path.Dir(name) {
		f.visitDir(path.Dir(name))
	}
}

// nameOf is the file or directory that a kustomization in dir means by a path or a URL.
func (f *Feeds) nameOf(dir, written string) string {
	if f.remotes != nil && f.remotes.NameOf(written) != "" {
		return f.remotes.NameOf(written)
	}
	return tree.Join(dir, written)
}

func (f *Feeds) treeOf(name string) *tree.Tree {
	if f.remotes != nil && tree.IsRemote(name) {
		return f.remotes.Files
	}
	return f.files
}

// resolved is a name without symbolic links.
func (f *Feeds) resolved(name string) string {
	if entry, err := f.treeOf(name).Stat(name); err == nil {
		return entry.Path
	}
	return name
}

func (f *Feeds) visitDir(dir string) {
	dir = f.resolved(dir)
	if f.visited[dir] {
		return
	}
	f.visited[dir] = true
	for _, name := range source.KustomizationFiles(f.treeOf(dir), dir) {
		for _, kustomization := range f.documents(name) {
			f.visitKustomization(dir, kustomization)
		}
	}
}

func (f *Feeds) visitKustomization(dir string, kustomization *yaml.Node) {
	configs := []*yaml.Node{kustomization}
	for _, field := range []string{"resources", "bases", "components"} {
		for _, entry := range manifest.Items(manifest.Get(kustomization, field)) {
			if base := f.nameOf(dir, entry.Value); f.treeOf(base).IsDir(base) {
				f.visitDir(base)
			}
		}
	}
	for _, field := range []string{"generators", "transformers"} {
		for _, entry := range manifest.Items(manifest.Get(kustomization, field)) {
			configs = slices.Concat(configs, decoded([]byte(entry.Value)), f.documents(f.nameOf(dir, entry.Value)))
		}
	}
	for _, config := range configs {
		for _, feed := range secret.Feeds(config) {
			name := f.resolved(f.nameOf(dir, feed.Path))
			f.byFile[name] = append(f.byFile[name], feed)
		}
	}
}

func (f *Feeds) documents(name string) []*yaml.Node {
	file, err := f.treeOf(name).Read(name)
	if err != nil {
		return nil
	}
	return decoded(file.Data)
}

func decoded(data []byte) []*yaml.Node {
	documents, _ := manifest.Decode("", data) // no build gets past a file that is not YAML
	return slice.Map(documents, manifest.Expand)
}
