package diff

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Leaf is one value that differs. From or To is nil if it was added or removed.
type Leaf struct {
	Path     manifest.Path // in the new value; for an item that was removed, that of its list
	From, To *yaml.Node
}

// IsWithin reports whether the leaf is at or below a path.
func (l Leaf) IsWithin(path ...string) bool { return l.Path.HasPrefix(path) }

// Leaves lists the differences for code that judges them by their paths, where Field is for showing
// them. A map that was added or removed counts as its fields, and a list's item goes by its index.
func Leaves(from, to *yaml.Node) []Leaf { return leavesAt(nil, from, to) }

func leavesAt(at manifest.Path, from, to *yaml.Node) (leaves []Leaf) {
	isMapOrAbsent := func(node *yaml.Node) bool { return node == nil || manifest.IsMap(node) }
	switch {
	case manifest.Equal(from, to):
		return nil
	case manifest.IsList(from) && manifest.IsList(to):
		leaves = leavesInList(at, from, to)
	case isMapOrAbsent(from) && isMapOrAbsent(to):
		leaves = leavesInMap(at, from, to)
	}
	if len(leaves) == 0 { // a scalar, a whole list, an empty map, or the order of a list
		return []Leaf{{at, from, to}}
	}
	return leaves
}

func leavesInMap(at manifest.Path, from, to *yaml.Node) (leaves []Leaf) {
	for key, value := range manifest.Fields(to) {
		leaves = append(leaves, leavesAt(at.Key(key.Value), manifest.Get(from, key.Value), value)...)
	}
	for key, value := range manifest.Fields(from) {
		if manifest.Get(to, key.Value) == nil {
			leaves = append(leaves, leavesAt(at.Key(key.Value), value, nil)...)
		}
	}
	return leaves
}

func leavesInList(at manifest.Path, from, to *yaml.Node) (leaves []Leaf) {
	origins := manifest.Align(from.Content, to.Content)
	for i, item := range to.Content {
		if origins[i] < 0 {
			leaves = append(leaves, Leaf{at.Index(i), nil, item})
		} else {
			leaves = append(leaves, leavesAt(at.Index(i), from.Content[origins[i]], item)...)
		}
	}
	for i, item := range from.Content {
		if !slices.Contains(origins, i) {
			leaves = append(leaves, Leaf{at, item, nil})
		}
	}
	return leaves
}
