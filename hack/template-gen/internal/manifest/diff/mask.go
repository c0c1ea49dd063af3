package diff

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Hidden stands in for a Secret's content.
const Hidden = "(hidden)"

var (
	onlyPlaceholders   = regexp.MustCompile(`^(\s*\$\{\s*\w+(:?[=-]("")?)?\s*\})*\s*$`)
	placeholderDefault = regexp.MustCompile(`^(\$\{\w+:?[=-])[^}]*\}$`)
)

// IsSecretField reports whether a path within an object of this kind leads to, or
// into, the content of a Secret. That is all but its type and most of its metadata.
func IsSecretField(kind string, at manifest.Path) bool {
	if kind != "Secret" || len(at) == 0 {
		return false
	}
	if at[0] == "metadata" {
		return slices.Contains(at, "kubectl.kubernetes.io/last-applied-configuration")
	}
	return !slices.Contains([]string{"apiVersion", "kind", "type", "immutable"}, at[0])
}

// isSecret tells a Secret from a reference to one, which has a kind and a name.
func isSecret(node *yaml.Node) bool {
	return manifest.Text(node, "kind") == "Secret" && (manifest.Get(node, "data") != nil || manifest.Get(node, "stringData") != nil)
}

// Mask returns a copy of the value at a path within an object of this kind, with
// the content of Secrets hidden, those embedded in it too. Placeholders stay.
func Mask(kind string, at manifest.Path, node *yaml.Node) *yaml.Node {
	if node == nil {
		return nil
	}
	if isSecret(node) && !IsSecretField(kind, at) {
		kind, at = "Secret", nil
	}
	masked := *node
	masked.HeadComment, masked.LineComment, masked.FootComment = "", "", ""
	if node.Kind == yaml.ScalarNode && IsSecretField(kind, at) && !manifest.IsNull(node) && !onlyPlaceholders.MatchString(node.Value) {
		if match := placeholderDefault.FindStringSubmatch(node.Value); match != nil {
			return manifest.String(match[1] + Hidden + "}")
		}
		return manifest.String(Hidden)
	}
	masked.Content = nil
	for i, item := range manifest.Items(node) {
		masked.Content = append(masked.Content, Mask(kind, at.Index(i), item))
	}
	for key, value := range manifest.Fields(node) {
		masked.Content = append(masked.Content, Mask("", nil, key), Mask(kind, at.Key(key.Value), value))
	}
	return &masked
}

// Masked returns the change with the content of Secrets hidden.
func (c Change) Masked() Change {
	masked := Change{Kind: c.Kind, ID: c.ID, From: Mask("", nil, c.From), To: Mask("", nil, c.To)}
	for _, field := range c.Fields {
		kind, at := c.ID.Kind, field.Path
		if field.inSecretAt >= 0 {
			kind, at = "Secret", field.Path[field.inSecretAt:]
		}
		field.From, field.To = Mask(kind, at, field.From), Mask(kind, at, field.To)
		masked.Fields = append(masked.Fields, field)
	}
	return masked
}

// MaskWithin is Mask for a value that stands, or once stood, at a path within object.
func MaskWithin(object *yaml.Node, at manifest.Path, node *yaml.Node) *yaml.Node {
	for depth := range at {
		if isSecret(at[:depth].In(object)) {
			return Mask("Secret", at[depth:], node)
		}
	}
	return Mask(manifest.Text(object, "kind"), at, node)
}
