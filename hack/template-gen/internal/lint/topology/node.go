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

// entries builds a YAML mapping.
type entries map[string]*yaml.Node

// node leaves out the entries that are nil, and sorts the others.
func (f entries) node() *yaml.Node {
	mapping := manifest.Map()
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

// ensureMapping returns the mapping at a path, and makes the mappings that are absent.
// If the path meets another kind of value, it returns a new mapping that is not part of the node.
func ensureMapping(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if manifest.IsMap(node) && manifest.IsNull(manifest.Get(node, key)) {
			manifest.Set(node, key, manifest.Map())
		}
		node = manifest.Get(node, key)
	}
	if !manifest.IsMap(node) {
		return manifest.Map()
	}
	return node
}

// setAt sets the value at a path, and makes the mappings on the way.
func setAt(node *yaml.Node, path manifest.Path, value *yaml.Node) {
	last := len(path) - 1
	manifest.Set(ensureMapping(node, path[:last]...), path[last], value)
}
