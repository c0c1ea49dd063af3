package patch

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// uncommented returns a copy of one node without its comments.
func uncommented(node *yaml.Node) *yaml.Node {
	own := *node
	own.HeadComment, own.LineComment, own.FootComment = "", "", ""
	return &own
}

// Text writes a node in the layout of kubectl and kustomize. It returns nil for
// one that the library cannot write, and the check of that patch then fails.
func Text(node *yaml.Node) []byte {
	text, _ := manifest.Encode(node)
	return text
}

// writers are the ways to write a node, the most readable first.
var writers = []func(*yaml.Node) []byte{Text, plainText}

// plainText avoids all that the library is known to misprint, here or within
// kustomize: comments, brackets and blocks of text.
func plainText(root *yaml.Node) []byte {
	root = manifest.Expand(root)
	manifest.StripComments(root)
	for node := range manifest.Nodes(root) {
		node.Style &^= yaml.FlowStyle
		if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(node.Value, "\n") {
			node.Style = yaml.DoubleQuotedStyle
		}
	}
	return Text(root)
}

// LineCount is the number of lines that a value takes in block style.
func LineCount(node *yaml.Node) int {
	if node == nil {
		return 0
	}
	lines := strings.Count(node.Value, "\n")
	for _, item := range manifest.Items(node) {
		lines += max(LineCount(item), 1)
	}
	for _, value := range manifest.Fields(node) {
		lines += 1 + LineCount(value)
	}
	return lines
}

// QuotedVariables lists the places of the scalars that hold a ${VAR} in quotes, which decide
// their type once they are filled in.
func QuotedVariables(node *yaml.Node) (pointers []string) {
	manifest.Walk(node, func(at manifest.Path, value *yaml.Node) {
		if manifest.IsQuoted(value) && placeholder.Variable.In(value.Value) {
			pointers = append(pointers, at.Pointer())
		}
	})
	return slice.Unique(pointers)
}

// Same reports whether two values are equal, and quote the same variables.
func Same(a, b *yaml.Node) bool {
	return manifest.Equal(a, b) && (a == nil || b == nil || slices.Equal(QuotedVariables(a), QuotedVariables(b)))
}

// Digest is equal for two values exactly when they are the Same.
func Digest(node *yaml.Node) string {
	return fmt.Sprintf("%x%q", manifest.FingerprintOf(node), QuotedVariables(node))
}

// field is one field of two versions of a map. from or to is nil where it is absent.
type field struct{ key, from, to *yaml.Node }

// changedFields lists the fields that differ between two maps: those of the new one in
// its order, and then those that it lacks. A key keeps its comments only if they are new.
func changedFields(from, to *yaml.Node) []field {
	old := map[string]field{}
	for key, value := range manifest.Fields(from) {
		old[key.Value] = field{key: key, from: value}
	}
	var fields []field
	for key, value := range manifest.Fields(to) {
		before := old[key.Value]
		delete(old, key.Value)
		if before.key != nil && commentsOf(before.key) == commentsOf(key) {
			key = uncommented(key)
		}
		fields = append(fields, field{key, before.from, value})
	}
	for key, value := range manifest.Fields(from) {
		if _, isGone := old[key.Value]; isGone {
			fields = append(fields, field{key: uncommented(key), from: value})
		}
	}
	return slice.Without(fields, func(f field) bool { return Same(f.from, f.to) })
}

// schemaIn returns the field's part of its map's schema. A custom resource has none.
func (f field) schemaIn(parent *openapi.ResourceSchema) *openapi.ResourceSchema {
	if parent == nil {
		return nil
	}
	return parent.Field(f.key.Value)
}
