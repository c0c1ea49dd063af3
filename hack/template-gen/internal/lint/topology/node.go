package topology

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"go.yaml.in/yaml/v3"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
)

func quoted(text string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.DoubleQuotedStyle, Value: text}
}

func emptyList() *yaml.Node { return &yaml.Node{Kind: yaml.SequenceNode, Tag: "!!seq"} }

// fields are the entries of a mapping that is being made.
type fields map[string]*yaml.Node

// node leaves out the entries that are nil, and sorts the others.
func (f fields) node() *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode, Tag: "!!map"}
	for _, key := range slices.Sorted(maps.Keys(f)) {
		if f[key] != nil {
			mapping.Content = append(mapping.Content, manifest.String(key), f[key])
		}
	}
	return mapping
}

// orNil is like node, but returns nil in place of an empty mapping.
func (f fields) orNil() *yaml.Node {
	if mapping := f.node(); len(mapping.Content) > 0 {
		return mapping
	}
	return nil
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
// If the path meets another kind of value, it returns a mapping that belongs to nothing.
func ensureMapping(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		if node.Kind == yaml.MappingNode && manifest.IsNull(manifest.Get(node, key)) {
			setField(node, key, fields{}.node())
		}
		if node = manifest.Get(node, key); node == nil {
			break
		}
	}
	if node == nil || node.Kind != yaml.MappingNode {
		return fields{}.node()
	}
	return node
}

// templateData converts a value as the controller does for a Go template: through JSON,
// so that every number is a float64.
func (p *placeholders) templateData(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		data := map[string]any{}
		for key, value := range manifest.Fields(node) {
			data[p.mask(key.Value)] = p.templateData(value)
		}
		return data
	case yaml.SequenceNode:
		data := make([]any, len(node.Content))
		for i, item := range node.Content {
			data[i] = p.templateData(item)
		}
		return data
	}
	if p.has(node.Value) {
		if byDefault := vars.DefaultOf(node); byDefault != nil {
			return (&placeholders{filled: true}).templateData(byDefault)
		}
	}
	switch scalar := manifest.ScalarOf(node); scalar.Type {
	case "null":
		return nil
	case "boolean":
		return scalar.Value == "true"
	case "number":
		number, _ := strconv.ParseFloat(scalar.Value, 64) // JSON has no others, and the schema rule reports them
		return number
	}
	return p.mask(node.Value)
}

// parseOutput reads what a Go template printed, with the YAML library that the controller uses.
func parseOutput(output string) (*yaml.Node, error) {
	asJSON, err := k8syaml.YAMLToJSON([]byte(output))
	if err != nil {
		return nil, err
	}
	if isMasked(output) { // JSON has lost the quotes, which decide the type of a placeholder
		if documents, err := manifest.Decode("", []byte(output)); err == nil && len(documents) > 0 {
			return unmasked(manifest.Expand(documents[0])), nil
		}
	}
	var value any
	decoder := json.NewDecoder(bytes.NewReader(asJSON))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return nodeOf(value), err
}

func unmasked(node *yaml.Node) *yaml.Node {
	node.Value = unmask(node.Value)
	for _, child := range node.Content {
		unmasked(child)
	}
	if node.Kind == yaml.MappingNode { // of a repeated key, the last value counts
		entries := *node
		node.Content = nil
		for key, value := range manifest.Fields(&entries) {
			setField(node, key.Value, value)
		}
	}
	return node
}

func nodeOf(value any) *yaml.Node {
	switch value := value.(type) {
	case map[string]any:
		entries := fields{}
		for key, item := range value {
			entries[key] = nodeOf(item)
		}
		return entries.node()
	case []any:
		list := emptyList()
		for _, item := range value {
			list.Content = append(list.Content, nodeOf(item))
		}
		return list
	case string:
		return quoted(value)
	case json.Number:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: value.String()}
	case bool:
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!bool", Value: strconv.FormatBool(value)}
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null", Value: "null"}
}
