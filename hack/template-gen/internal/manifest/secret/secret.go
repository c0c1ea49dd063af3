// Package secret is the one definition of what no report may show. A value is secret if it is
//
//   - the content of a Secret, wherever that Secret is nested;
//   - on its way into one: under stringData, in a secretGenerator's literals, or in a patch for a Secret;
//   - any of these within a text, such as a manifest in a ConfigMap, also in base64.
//
// The names of keys stay visible, and so does a value that is only ${PLACEHOLDERS}.
package secret

import (
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Scope says how a place in a document relates to a Secret. Code that walks a document
// starts with the zero Scope, calls Enter at each map, and Key for each of its fields.
// The items of a list have the scope of the list.
type Scope int

const (
	outside    Scope = iota
	inSecret         // a Secret itself
	inMetadata       // a Secret's metadata
	inData           // a map whose keys are public and whose values are not
	inFeeder         // a generator or a patch that writes to a Secret
	inValue          // all of it is secret, whatever its shape
)

var dataPointer = regexp.MustCompile(`^/(data|stringData)(/|$)`)

// Enter is the scope of a map, of which there may be several versions.
func (s Scope) Enter(versions ...*yaml.Node) Scope {
	switch {
	case s != outside:
		return s
	case slices.ContainsFunc(versions, isSecret):
		return inSecret
	case slices.ContainsFunc(versions, feedsSecret):
		return inFeeder
	}
	return outside
}

// isSecret tells a Secret from a reference to one, which has a name beside its kind.
func isSecret(node *yaml.Node) bool {
	has := func(key string) bool { return manifest.Get(node, key) != nil }
	return manifest.Text(node, "kind") == "Secret" && (has("data") || has("metadata") || has("apiVersion") && !has("name"))
}

// feedsSecret counts any JSON patch for /data, since a patch file does not say what its target is.
func feedsSecret(node *yaml.Node) bool {
	return manifest.Text(node, "kind") == "SecretGenerator" || manifest.Text(node, "target", "kind") == "Secret" ||
		manifest.Get(node, "op") != nil && dataPointer.MatchString(manifest.Text(node, "path"))
}

// Key is the scope of a field of the map that was entered.
func (s Scope) Key(name string) Scope {
	switch {
	case s == inData, s == inValue:
		return inValue
	case name == "stringData", s == inSecret && name == "data":
		return inData
	case s == inSecret && name == "metadata", s == inMetadata && name != "kubectl.kubernetes.io/last-applied-configuration":
		return inMetadata
	case s == inMetadata, s == inSecret && !slices.Contains([]string{"apiVersion", "kind", "type", "immutable"}, name):
		return inValue
	case s == inFeeder && slices.Contains([]string{"literals", "patch", "jsonOp", "value"}, name):
		return inValue
	case name == "secretGenerator":
		return inFeeder
	}
	return outside
}

// IsOpaque reports whether even the keys within a value are secret. YAML reads an
// unquoted password that starts with { as a map.
func (s Scope) IsOpaque() bool { return s == inValue }

// At is the scope of a path in a document, of which there may be several versions.
func At(path manifest.Path, versions ...*yaml.Node) Scope {
	scope, nodes := outside, slices.Clone(versions)
	for _, element := range path {
		if !slices.ContainsFunc(nodes, func(node *yaml.Node) bool { return manifest.Items(node) != nil }) {
			scope = scope.Enter(nodes...).Key(element)
		}
		for i, node := range nodes {
			nodes[i] = manifest.Path{element}.In(node)
		}
	}
	return scope
}

// Covers reports whether the value at a path in a document is secret, or has a secret within it.
func Covers(document *yaml.Node, path manifest.Path) bool {
	scope := At(path, document)
	return scope.IsOpaque() || scope.Hides(path.In(document))
}

// Hides reports whether Mask would hide anything of a value in this scope.
func (s Scope) Hides(node *yaml.Node) (hides bool) {
	s.visit(node, func(*yaml.Node, bool) { hides = true })
	return hides
}

// visit calls found for each node that is secret as a whole, and for each text that has a secret within it.
func (s Scope) visit(node *yaml.Node, found func(node *yaml.Node, whole bool)) {
	switch {
	case node == nil:
	case node.Kind == yaml.AliasNode:
		s.visit(node.Alias, found)
	case s.isWhole(node):
		found(node, true)
	case node.Kind == yaml.ScalarNode && s != inValue && len(Lines(node.Value)) > 0:
		found(node, false)
	default:
		for _, item := range manifest.Items(node) {
			s.visit(item, found)
		}
		entered := s.Enter(node)
		for key, value := range manifest.Fields(node) {
			entered.ofKey(key).visit(key, found)
			entered.Key(key.Value).visit(value, found)
		}
	}
}

// ofKey is the scope of a key itself. One that is a map or a list is a misread value, as in {{ x }}.
func (s Scope) ofKey(key *yaml.Node) Scope {
	if s != outside && key.Kind != yaml.ScalarNode {
		return inValue
	}
	return outside
}

var onlyPlaceholders = regexp.MustCompile(`^(\s*\$\{\s*\w+(:?[=-]("")?)?\s*\})*\s*$`)

func (s Scope) isWhole(node *yaml.Node) bool {
	if s != inValue && (s != inData || node.Kind == yaml.MappingNode) {
		return node.Kind == yaml.ScalarNode && isEncodedSecret(node.Value)
	}
	// YAML reads an unquoted password that starts with ! as a tag, and one with & as an anchor.
	isPlain := node.Kind == yaml.ScalarNode && node.Style&yaml.TaggedStyle == 0 && node.Anchor == ""
	return !isPlain || !manifest.IsNull(node) && !onlyPlaceholders.MatchString(node.Value)
}
