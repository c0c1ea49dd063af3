package manifest

import (
	"iter"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// PosOf is the line of a node in a file.
func PosOf(file string, node *yaml.Node) finding.Pos {
	if node == nil {
		return finding.Pos{File: file}
	}
	return finding.Pos{File: file, Line: node.Line}
}

// IsNull reports whether a node is absent or null.
func IsNull(node *yaml.Node) bool {
	return node == nil || node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

// IsTrue reports whether a node is there, and is what Kubernetes reads as true.
func IsTrue(node *yaml.Node) bool { return node != nil && ScalarOf(node) == Scalar{"boolean", "true"} }

// IsBare reports whether a scalar has no quotes, block style or tag, so that its text decides its type.
func IsBare(scalar *yaml.Node) bool { return scalar.Style == 0 }

// IsQuoted reports whether a scalar is written in single or double quotes.
func IsQuoted(node *yaml.Node) bool {
	return node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0
}

// Fields yields the keys and values of a mapping, and nothing for any other node.
func Fields(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if !IsMap(node) {
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], node.Content[i+1]) {
				return
			}
		}
	}
}

// Items returns the items of a sequence, and none for any other node.
func Items(node *yaml.Node) []*yaml.Node {
	if !IsList(node) {
		return nil
	}
	return node.Content
}

// Nodes yields a node and all within it, the keys too, parents first. It follows no alias.
func Nodes(root *yaml.Node) iter.Seq[*yaml.Node] {
	return func(yield func(*yaml.Node) bool) { yieldNodes(root, yield) }
}

func yieldNodes(node *yaml.Node, yield func(*yaml.Node) bool) bool {
	return yield(node) && slice.All(node.Content, func(child *yaml.Node) bool { return yieldNodes(child, yield) })
}

// HasComment reports whether a node itself has a comment above, beside or below it.
func HasComment(node *yaml.Node) bool {
	return node.HeadComment != "" || node.LineComment != "" || node.FootComment != ""
}

// StripComments removes the comments of a node and of all within it.
func StripComments(root *yaml.Node) {
	for node := range Nodes(root) {
		node.HeadComment, node.LineComment, node.FootComment = "", "", ""
	}
}

// Field returns the key and the value of one entry of a mapping, or nils.
func Field(node *yaml.Node, name string) (key, value *yaml.Node) {
	for key, value := range Fields(node) {
		if key.Value == name {
			return key, value
		}
	}
	return nil, nil
}

// Get follows keys down from a node. It returns nil where one is missing.
func Get(node *yaml.Node, keys ...string) *yaml.Node {
	for _, key := range keys {
		_, node = Field(node, key)
	}
	return node
}

// Text is the text of the scalar that Get finds, or "".
func Text(node *yaml.Node, keys ...string) string {
	node = Get(node, keys...)
	if IsNull(node) || node.Kind != yaml.ScalarNode {
		return ""
	}
	return node.Value
}

// Expand returns a deep copy of a node from Decode, with its aliases and merge
// keys replaced by what they stand for.
func Expand(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return Expand(node.Alias)
	}
	expanded := *node
	expanded.Anchor, expanded.Content = "", make([]*yaml.Node, len(node.Content))
	for i, child := range node.Content {
		expanded.Content[i] = Expand(child)
	}
	if key, _ := Field(&expanded, "<<"); key != nil {
		expanded.Content = mergeKeys(&expanded)
	}
	return &expanded
}

func mergeKeys(mapping *yaml.Node) []*yaml.Node {
	var own, inherited []*yaml.Node
	taken := map[string]bool{}
	for key, value := range Fields(mapping) {
		sources := Items(value)
		if sources == nil {
			sources = []*yaml.Node{value}
		}
		if key.ShortTag() == "!!merge" && slice.All(sources, IsMap) {
			inherited = append(inherited, sources...)
			continue
		}
		own = append(own, key, value)
		taken[key.Value] = true
	}
	for _, source := range inherited {
		for key, value := range Fields(source) {
			if !taken[key.Value] {
				own = append(own, key, value)
				taken[key.Value] = true
			}
		}
	}
	return own
}

// Offset is where a node starts in the text that it was decoded from, in bytes.
// The node's own column counts characters.
func Offset(text string, node *yaml.Node) int {
	line, column := 1, 1
	for offset, r := range text {
		if strings.HasPrefix(text[offset:], "\r\n") || r == '\uFEFF' && offset == 0 {
			continue
		}
		if line == node.Line && column == node.Column {
			return offset
		}
		column++
		if strings.ContainsRune("\n\r\u0085\u2028\u2029", r) { // YAML's line breaks
			line, column = line+1, 1
		}
	}
	return len(text)
}
