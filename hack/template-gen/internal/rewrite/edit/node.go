package edit

import (
	"slices"
	"strconv"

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
	if node == nil {
		return nil
	}
	node = manifest.Expand(node)
	for each := range manifest.Nodes(node) {
		each.Column = unlinked
	}
	return node
}

// IsNew reports whether a node has no link to a text.
func IsNew(node *yaml.Node) bool { return node.Column == unlinked }

// InPlaceOf returns a string that takes over the place of a node in its text. It is new if that node is.
func InPlaceOf(node *yaml.Node, text string) *yaml.Node {
	placed := manifest.String(text)
	placed.Line, placed.Column = node.Line, node.Column
	return placed
}

// SetText gives a key a string value. An existing string keeps its quotes.
func SetText(mapping *yaml.Node, name, text string) {
	if value := manifest.Get(mapping, name); value != nil && value.Kind == yaml.ScalarNode {
		value.Value, value.Tag = text, "!!str"
		return
	}
	manifest.Set(mapping, name, manifest.String(text))
}

// Bool is a new true or false.
func Bool(value bool) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(value)}
}

// Strings makes a mapping from keys and values in turn. It leaves out the empty values.
func Strings(pairs ...string) *yaml.Node {
	mapping := manifest.Map()
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			manifest.Set(mapping, pair[0], manifest.String(pair[1]))
		}
	}
	return mapping
}
