package loop

import (
	"slices"

	"go.yaml.in/yaml/v3"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/printer"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// kustomize's filter converts the whole object to JSON and back. The fields that jsonpatch_trim.go
// takes out skip that conversion, so this file gives them the style that it would have given them.

// asAfterJSON returns a node as the filter's trip through JSON leaves it: without comments, brackets
// and needless quotes. Later steps depend on that. It returns nil if the outcome is not certain.
func (l layer) asAfterJSON(node *yaml.Node, inFlow bool) *yaml.Node {
	if !printer.IsPlain(node, inFlow) || node.Kind == yaml.MappingNode && hasRepeatedKey(node) {
		return nil
	}
	if node.Kind == yaml.ScalarNode {
		return l.scalarAfterJSON(node)
	}
	inFlow = inFlow || node.Style&yaml.FlowStyle != 0
	after := node
	edit := func() *yaml.Node {
		if after == node {
			after = &yaml.Node{Kind: node.Kind, Tag: node.ShortTag(), Content: slices.Clone(node.Content)}
		}
		return after
	}
	if len(node.Content) == 0 {
		edit().Style = yaml.FlowStyle
	} else if node.Style != 0 || manifest.HasComment(node) {
		edit()
	}
	for i, child := range node.Content {
		var childAfter *yaml.Node
		if node.Kind == yaml.SequenceNode || i%2 == 1 || printer.IsPlainField(child, node.Content[i+1], inFlow) {
			childAfter = l.asAfterJSON(child, inFlow)
		}
		if childAfter == nil {
			return nil
		} else if childAfter != child {
			edit().Content[i] = childAfter
		}
	}
	return after
}

func (l layer) scalarAfterJSON(node *yaml.Node) *yaml.Node {
	if node.Tag == kyaml.NodeTagString && printer.IsWord(node.Value) {
		if node.Style == 0 && !manifest.HasComment(node) {
			return node
		}
		return manifest.String(node.Value)
	}
	if node.Style == yaml.LiteralStyle && !manifest.HasComment(node) && printer.IsBlock(node.Value) {
		return node
	}
	type scalarKey struct {
		tag, value string
		style      yaml.Style
	}
	after, err := cached(l.cache, scalarKey{node.Tag, node.Value, node.Style}, func() (*yaml.Node, error) {
		bare := &yaml.Node{Kind: yaml.ScalarNode, Tag: node.Tag, Value: node.Value, Style: node.Style}
		holder := kyaml.NewRNode(manifest.Map(manifest.String("a"), bare))
		text, err := holder.MarshalJSON()
		if err == nil {
			err = holder.UnmarshalJSON(text)
		}
		return manifest.Get(holder.YNode(), "a"), err
	})
	switch {
	case err != nil:
		return nil
	case after.Tag == node.Tag && after.Value == node.Value && after.Style == node.Style && !manifest.HasComment(node):
		return node
	}
	return new(*after)
}

func hasRepeatedKey(mapping *yaml.Node) bool {
	seen := map[string]bool{}
	for key := range manifest.Fields(mapping) {
		seen[key.Value] = true
	}
	return 2*len(seen) < len(mapping.Content)
}
