package edit

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// isAlias reports whether a node was an alias, and still equals what its anchor is on.
func (w *writer) isAlias(node *yaml.Node) bool { return same(w.anchors[w.find(node).alias], node) }

// props returns a node's anchor and tag with a space before them. A copy gets no anchor.
func (w *writer) props(node *yaml.Node) string {
	form := w.find(node)
	if form.props == "" || w.anchored[form] {
		return ""
	}
	if anchor := form.node.Anchor; anchor != "" {
		w.anchors[anchor], w.anchored[form] = node, true
	}
	return " " + form.props
}

// withMergeKey returns a mapping's content with its << back in the place of the
// entries that it still inherits.
func (w *writer) withMergeKey(node *yaml.Node) []*yaml.Node {
	old := w.find(node).node
	key, sources := manifest.Field(old, "<<")
	if key == nil || !manifest.IsMap(node) {
		return node.Content
	}
	aliases, own := []*yaml.Node{sources}, manifest.Map(slices.Clone(node.Content)...)
	if manifest.IsList(sources) {
		aliases = sources.Content
	}
	var names []string
	for _, alias := range aliases {
		source := w.anchors[alias.Value]
		if alias.Kind != yaml.AliasNode || !manifest.IsMap(source) {
			return node.Content
		}
		names = append(names, "*"+alias.Value)
		for name, value := range manifest.Fields(source) {
			now := manifest.Get(node, name.Value)
			if now == nil {
				return node.Content
			}
			if manifest.Index(old, name.Value) < 0 && same(now, value) {
				manifest.Delete(own, name.Value)
			}
		}
	}
	value := &yaml.Node{Kind: yaml.ScalarNode, Tag: verbatim, Value: strings.Join(names, ", ")}
	if manifest.IsList(sources) {
		value.Value = "[" + value.Value + "]"
	}
	return slices.Insert(own.Content, min(manifest.Index(old, "<<"), len(own.Content)), key, value)
}
