package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// String makes a string scalar.
func String(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
}

// Null makes a null.
func Null() *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"} }

// Map makes a mapping from keys and values in turn.
func Map(content ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map", Content: content}
}

// List makes a sequence.
func List(items ...*yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq", Content: items}
}

// IsMap reports whether a node is there and is a mapping.
func IsMap(node *yaml.Node) bool { return node != nil && node.Kind == yaml.MappingNode }

// IsList reports whether a node is there and is a sequence.
func IsList(node *yaml.Node) bool { return node != nil && node.Kind == yaml.SequenceNode }

// Index is the position of a key in a mapping's Content, or -1.
func Index(mapping *yaml.Node, name string) int {
	key, _ := Field(mapping, name)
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
	mapping.Content = append(mapping.Content, String(name), value)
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
	for key, value := range Fields(mapping) {
		if !remove(key, value) {
			kept = append(kept, key, value)
		}
	}
	mapping.Content = kept
}
