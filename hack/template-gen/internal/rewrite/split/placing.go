package split

import (
	"bytes"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const (
	longestInline = 40 // the lines of patches that a kustomization should have at most
	shortestFile  = 14 // a shorter patch does not repay a reader for opening a file
)

// draft is a patch that has no place yet.
type draft struct {
	batch
	body   *yaml.Node
	target *target
}

func (d draft) text() []byte {
	if slice.All(d.edits(), func(e patch.Edit) bool { return e.OnlyQuotes }) {
		return append([]byte("# Only the quotes differ from the base.\n"), patch.Text(d.body)...)
	}
	return patch.Text(d.body)
}

// addByObject gives each patch a file that is named for its object.
func (k *kustomization) addByObject(drafts []draft) {
	for _, d := range drafts {
		id := d.subjects[0].from.ID
		if len(d.subjects) > 1 {
			id = manifest.ID{Kind: plural(id.Kind)}
		}
		name := fileName{stem: "patch-" + fileWords(id)}
		switch {
		case manifest.IsList(d.body):
			name.suffix = "-ops"
		case d.changes[0].action == deletes:
			name.stem = "delete-" + fileWords(id)
		}
		k.addPatch(name, d.text(), d.target)
	}
}

// topic is the patches that may share a file: one with a target, or all without one that do the same thing.
type topic struct {
	name   string
	drafts []draft
	lines  int
	inFile bool
}

// topicsOf groups patches by what they do. Those that do several things are named for their directory.
func topicsOf(dirName string, drafts []draft) []*topic {
	type key struct {
		name   string
		target *target
	}
	keyOf := func(d draft) key {
		if isMixed(d.changes) {
			return key{slug(dirName), d.target}
		}
		return key{topicOf(d.changes), d.target}
	}
	return slice.Map(slice.GroupBy(drafts, keyOf), func(set []draft) *topic {
		t := &topic{name: keyOf(set[0]).name, drafts: set}
		for _, d := range set {
			t.lines += countLines(d.text())
			t.inFile = t.inFile || !worksInline(d.text())
		}
		return t
	})
}

// addByTopic writes patches into the kustomization while that stays short.
// The longest get files that are named for what they do.
func (k *kustomization) addByTopic(dirName string, drafts []draft) {
	topics := topicsOf(dirName, drafts)
	shortestFirst := slices.SortedStableFunc(slices.Values(topics), func(a, b *topic) int { return a.lines - b.lines })
	inlineLines, namesakes := 0, map[string]int{}
	for _, t := range shortestFirst {
		t.inFile = t.inFile || t.lines >= shortestFile && inlineLines+t.lines > longestInline
		if t.inFile {
			namesakes[t.name]++
		} else {
			inlineLines += t.lines
		}
	}
	for _, t := range topics {
		first := t.drafts[0]
		if namesakes[t.name] > 1 && first.target != nil && len(first.subjects) == 1 {
			t.name = slug(roleOf(first.changes), t.name)
		}
		if t.inFile {
			k.addPatch(fileName{stem: "patch-" + t.name}, patch.Join(slice.Map(t.drafts, draft.text)...), first.target)
			continue
		}
		for _, d := range t.drafts {
			text := manifest.String(strings.TrimSpace(string(d.text())))
			text.Style = yaml.LiteralStyle
			k.Patches = append(k.Patches, patchEntry{Target: d.target, Patch: text})
		}
	}
}

// worksInline reports whether a patch means the same within a kustomization.
// kustomize trims an inline patch, which takes the last line end from a block of text.
func worksInline(text []byte) bool {
	if bytes.Contains(text, []byte(" \n")) {
		return false
	}
	whole, err := manifest.Decode("", text)
	trimmed, trimmedErr := manifest.Decode("", bytes.TrimSpace(text))
	return err == nil && trimmedErr == nil && len(whole) == 1 && manifest.Equal(whole[0], trimmed[0])
}
