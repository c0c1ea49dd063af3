package patch

import (
	"crypto/sha256"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// uncommented returns a copy of one node without its comments.
func uncommented(node *yaml.Node) *yaml.Node {
	own := *node
	own.HeadComment, own.LineComment, own.FootComment = "", "", ""
	return &own
}

// encode writes a node in the layout of kubectl and kustomize. It returns nil for
// one that the library cannot write, and the check of that patch then fails.
func encode(node *yaml.Node) []byte {
	text, _ := manifest.Encode(node)
	return text
}

// encodePlainly avoids all that the library is known to misprint, here or within
// kustomize: comments, brackets and blocks of text.
func encodePlainly(node *yaml.Node) []byte {
	node = manifest.Expand(node)
	var strip func(*yaml.Node)
	strip = func(node *yaml.Node) {
		*node = *uncommented(node)
		node.Style &^= yaml.FlowStyle
		if node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || strings.Contains(node.Value, "\n") {
			node.Style = yaml.DoubleQuotedStyle
		}
		for _, child := range node.Content {
			strip(child)
		}
	}
	strip(node)
	return encode(node)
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

// isQuotedVariable reports whether a scalar holds a ${VAR} in quotes, which decide
// its type once it is filled in.
func isQuotedVariable(node *yaml.Node) bool {
	return manifest.IsQuoted(node) && placeholder.Variable.In(node.Value)
}

// HasQuotedVariable reports whether any scalar below node is a quoted variable.
func HasQuotedVariable(node *yaml.Node) bool {
	return isQuotedVariable(node) || slices.ContainsFunc(node.Content, HasQuotedVariable)
}

// Same reports whether two values are equal, and quote the same variables.
func Same(a, b *yaml.Node) bool { return manifest.Equal(a, b) && quotedAlike(a, b) }

func quotedAlike(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return true
	}
	for i, item := range manifest.Items(a) {
		if !quotedAlike(item, b.Content[i]) {
			return false
		}
	}
	if a.Kind == yaml.MappingNode {
		others := fieldsOf(b)
		for key, value := range manifest.Fields(a) {
			if !quotedAlike(value, others[key.Value].value) {
				return false
			}
		}
	}
	return isQuotedVariable(a) == isQuotedVariable(b)
}

// Digest is equal for two values exactly when they are the Same.
func Digest(node *yaml.Node) string {
	var quoted []string
	manifest.Walk(node, func(at manifest.Path, value *yaml.Node) {
		if isQuotedVariable(value) {
			quoted = append(quoted, at.Pointer()+"\n")
		}
	})
	slices.Sort(quoted)
	fingerprint := manifest.FingerprintOf(node)
	digest := sha256.Sum256(append(fingerprint[:], strings.Join(quoted, "")...))
	return string(digest[:])
}

type field struct{ key, value *yaml.Node }

func fieldsOf(node *yaml.Node) map[string]field {
	fields := map[string]field{}
	for key, value := range manifest.Fields(node) {
		fields[key.Value] = field{key, value}
	}
	return fields
}
