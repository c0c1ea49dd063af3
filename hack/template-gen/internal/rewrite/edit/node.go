package edit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// unlinked is the Column of a node that has no place in a text. The parser counts columns from 1.
const unlinked = 0

// Copy returns a deep copy that keeps its link to the text. It takes nil too.
func Copy(node *yaml.Node) *yaml.Node {
	if node == nil {
		return nil
	}
	return manifest.Expand(node)
}

// Detached returns a deep copy that counts as new, and so can go into any file.
func Detached(node *yaml.Node) *yaml.Node {
	node = Copy(node)
	if node != nil {
		detach(node)
	}
	return node
}

func detach(node *yaml.Node) {
	node.Column = unlinked
	for _, child := range node.Content {
		detach(child)
	}
}

// IsNew reports whether a node has no link to a text.
func IsNew(node *yaml.Node) bool { return node.Column == unlinked }

// InPlaceOf returns a string that takes over the place of a node in its text. It is new if that node is.
func InPlaceOf(node *yaml.Node, text string) *yaml.Node {
	placed := manifest.String(text)
	placed.Line, placed.Column = node.Line, node.Column
	return placed
}

// Map makes a mapping from keys and values in turn.
func Map(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Content: content}
}

// List makes a sequence.
func List(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: items}
}

// Null makes a null.
func Null() *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"} }

// IsMap reports whether a node is there and is a mapping.
func IsMap(node *yaml.Node) bool { return node != nil && node.Kind == yaml.MappingNode }

// IsList reports whether a node is there and is a sequence.
func IsList(node *yaml.Node) bool { return node != nil && node.Kind == yaml.SequenceNode }

// Index is the position of a key in a mapping's Content, or -1.
func Index(mapping *yaml.Node, name string) int {
	key, _ := manifest.Field(mapping, name)
	if key == nil {
		return -1
	}
	return slices.Index(mapping.Content, key)
}

// Set replaces the value of a key, or adds the key at the end.
func Set(mapping *yaml.Node, name string, value *yaml.Node) {
	if i := Index(mapping, name); i >= 0 {
		mapping.Content[i+1] = value
		return
	}
	mapping.Content = append(mapping.Content, manifest.String(name), value)
}

// SetText gives a key a string value. An existing string keeps its quotes.
func SetText(mapping *yaml.Node, name, text string) {
	if value := manifest.Get(mapping, name); value != nil && value.Kind == yaml.ScalarNode {
		value.Value, value.Tag = text, "!!str"
		return
	}
	Set(mapping, name, manifest.String(text))
}

// Delete removes a key from a mapping, if it is there.
func Delete(mapping *yaml.Node, name string) {
	if i := Index(mapping, name); i >= 0 {
		mapping.Content = slices.Delete(mapping.Content, i, i+2)
	}
}

// DeleteFields removes the entries of a mapping for which remove returns true.
func DeleteFields(mapping *yaml.Node, remove func(key, value *yaml.Node) bool) {
	if !IsMap(mapping) {
		return
	}
	var kept []*yaml.Node
	for key, value := range manifest.Fields(mapping) {
		if !remove(key, value) {
			kept = append(kept, key, value)
		}
	}
	mapping.Content = kept
}
