package topology

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

func quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text}
}

func emptyList() *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq"} }

// entries builds a YAML mapping.
type entries map[string]*yaml.Node

// node leaves out the entries that are nil, and sorts the others.
func (f entries) node() *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}
	for _, key := range slices.Sorted(maps.Keys(f)) {
		if f[key] != nil {
			mapping.Content = append(mapping.Content, manifest.String(key), f[key])
		}
	}
	return mapping
}

// orNil is like node, but returns nil in place of an empty mapping.
func (f entries) orNil() *yaml.Node {
	if mapping := f.node(); len(mapping.Content) > 0 {
		return mapping
	}
	return nil
}

func keysOf(mapping *yaml.Node) (keys []string) {
	for key := range manifest.Fields(mapping) {
		keys = append(keys, key.Value)
	}
	return keys
}

// isEmpty reports whether a value is an empty list, or a mapping that holds only such empty values.
func isEmpty(node *yaml.Node) bool {
	for _, value := range manifest.Fields(node) {
		if !isEmpty(value) {
			return false
		}
	}
	return node.Kind == yaml.MappingNode || node.Kind == yaml.SequenceNode && len(node.Content) == 0
}

func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

func setField(mapping *yaml.Node, key string, value *yaml.Node) {
	if i := keyIndex(mapping, key); i >= 0 {
		mapping.Content[i+1] = value
	} else {
		mapping.Content = append(mapping.Content, manifest.String(key), value)
	}
}

// ensureMapping returns the mapping at a path, and makes the mappings that are absent.
// If the path meets another kind of value, it returns a new mapping that is not part of the node.
func ensureMapping(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if node.Kind == yaml.MappingNode && manifest.IsNull(manifest.Get(node, key)) {
			setField(node, key, entries{}.node())
		}
		if node = manifest.Get(node, key); node == nil {
			break
		}
	}
	if node == nil || node.Kind != yaml.MappingNode {
		return entries{}.node()
	}
	return node
}
