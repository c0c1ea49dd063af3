package report

import (
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/source"
	"github.com/template-gen/template-gen/hack/template-gen/internal/host/tree"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// notes are a finding's notes, without the lines of a program's output that may be secret.
func (p *Printer) notes(f *finding.Finding) (notes []finding.Note) {
	if p.ShowSecrets {
		return f.Notes
	}
	hidden := finding.Note{Text: "| " + secret.Hidden}
	var secretLines map[int]int // the quotes of one finding are from one output
	if i := slices.IndexFunc(f.Notes, func(note finding.Note) bool { return note.Quote != nil }); i >= 0 {
		if quote := f.Notes[i].Quote; quote.IsData {
			hidden.Text = "what it printed on stdout is not shown, because that may hold a secret; --show-secrets shows it"
		} else {
			secretLines = secret.Lines(quote.Output)
		}
	}
	for _, note := range f.Notes {
		if note.Quote == nil {
			notes = append(notes, note)
			continue
		}
		_, isSecret := secretLines[note.Quote.Line]
		if !isSecret && !note.Quote.IsData {
			notes = append(notes, finding.Note{Text: secret.WithoutCredentials(note.Text)})
		} else if len(notes) == 0 || notes[len(notes)-1] != hidden {
			notes = append(notes, hidden)
		}
	}
	return notes
}

// masked is a file's text without its secrets.
func (p *Printer) masked(name, text string) string {
	if p.feedsSecret(name, text) {
		return secret.MaskAll(text)
	}
	if source.IsKustomizationName(path.Base(name)) {
		text = secret.MaskURLs(text)
	}
	return secret.MaskText(text)
}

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
