package vars

import (
	"maps"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Values are values by name. They are YAML nodes, so that 1.30 and 007 stay as they
// are written, and a value may be a list or a map. A config's values convert to this type.
type Values map[string]yaml.Node

// Typed converts plain strings, such as those of --set, to values.
func Typed(pairs map[string]string) Values {
	values := Values{}
	for name, text := range pairs {
		values[name] = scalar(text)
	}
	return values
}

func scalar(text string) yaml.Node { return yaml.Node{Kind: yaml.ScalarNode, Value: text} }

// Merge joins sets of values. A later set overrides an earlier one.
func Merge(sets ...Values) Values {
	merged := Values{}
	for _, set := range sets {
		maps.Copy(merged, set)
	}
	return merged
}

// Text returns a value as text: a scalar as it was typed, and a list or a map on one line.
func (v Values) Text(name string) string {
	node := v[name]
	if node.Kind != yaml.SequenceNode && node.Kind != yaml.MappingNode {
		return node.Value
	}
	flow := manifest.Expand(&node)
	manifest.StripComments(flow)
	for part := range manifest.Nodes(flow) {
		if part.Kind != yaml.ScalarNode {
			part.Style = yaml.FlowStyle
		} else if strings.Contains(part.Value, "\n") {
			part.Style = yaml.DoubleQuotedStyle
		}
	}
	text, _ := yaml.Marshal(flow) // a node that was decoded encodes
	return strings.TrimSpace(string(text))
}

// Tree gives the values as Go's maps and slices, with leaf applied to each scalar.
func (v Values) Tree(leaf func(*yaml.Node) any) map[string]any {
	var convert func(*yaml.Node) any
	convert = func(node *yaml.Node) any {
		switch node.Kind {
		case yaml.SequenceNode:
			return slice.Map(node.Content, convert)
		case yaml.MappingNode:
			fields := map[string]any{}
			for key, value := range manifest.Fields(node) {
				fields[key.Value] = convert(value)
			}
			return fields
		}
		return leaf(node)
	}
	top := map[string]any{}
	for name, node := range v {
		top[name] = convert(&node)
	}
	return top
}
