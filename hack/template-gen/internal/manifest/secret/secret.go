// Package secret is the one definition of what no report may show. A value is secret if it is
//
//   - the content of a Secret, wherever that Secret is nested;
//   - on its way into one: under stringData, in a secretGenerator, or in a patch or a replacement for a Secret;
//   - any of these within a text, such as a manifest in a ConfigMap, also in base64.
//
// A value that is only ${PLACEHOLDERS} stays visible, and so does the name of a key that has a value. A report
// is most often about a source with a mistake, so a misspelt or misplaced secret is one too.
package secret

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// Scope says how a place in a document relates to a Secret. Code that walks a document
// starts with the zero Scope, calls Enter at each map, and Key for each of its fields.
// The items of a list have the scope of the list.
type Scope int

const (
	outside         Scope = iota
	inSecret              // a Secret itself
	inMetadata            // a Secret's metadata
	inData                // a map whose keys are public and whose values are not
	inKustomization       // one with a secretGenerator, whose literals may have slipped anywhere
	inGenerator           // an entry of secretGenerator
	inFeeder              // a patch or a replacement that may write to a Secret
	inValue               // all of it is secret, whatever its shape
)

// Enter is the scope of a map, of which there may be several versions.
func (s Scope) Enter(versions ...*yaml.Node) Scope {
	switch {
	case s != outside && s != inKustomization:
		return s
	case slices.ContainsFunc(versions, isSecret):
		return inSecret
	case slices.ContainsFunc(versions, isGenerator):
		return inGenerator
	case slices.ContainsFunc(versions, feedsSecret):
		return inFeeder
	case slices.ContainsFunc(versions, hasGenerator):
		return inKustomization
	}
	return s
}

var (
	secretFields    = []string{"apiVersion", "kind", "type", "immutable"}
	generatorFields = []string{
		"apiVersion", "kind", "metadata", "name", "namespace", "type", "behavior", "options", "files", "envs", "env",
	}
	feederFields = []string{
		"op", "path", "from", "target", "targets", "options", "source", "apiVersion", "kind", "metadata",
	}
	// textFields are those of a kustomization in which KEY=VALUE is no literal of a Secret.
	textFields = []string{
		"configMapGenerator", "patch", "patchesStrategicMerge", "generators", "transformers", "validators",
		"helmCharts", "labelSelector", "annotationSelector", "fieldPath", "fieldPaths",
	}
)

// lastApplied is the annotation in which kubectl keeps a copy of the whole object.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// Key is the scope of a field of the map that was entered.
func (s Scope) Key(name string) Scope {
	switch {
	case s == inData, s == inValue:
		return inValue
	case name == "stringData", s == inSecret && name == "data":
		return inData
	case s == inSecret && name == "metadata", s == inMetadata && name != "data" && name != lastApplied:
		return inMetadata
	case s == inMetadata, s == inSecret && !slices.Contains(secretFields, name):
		return inValue
	case s == inFeeder && !slices.Contains(feederFields, name):
		return inValue
	case s == inGenerator && !slices.Contains(generatorFields, name), s == inKustomization && name == "literals":
		return inValue
	case isGeneratorKey(name):
		return inGenerator
	case s == inGenerator, s == inKustomization && !slices.Contains(textFields, name):
		return inKustomization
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

// MaskPath returns a path into a document, in which a key that may be a misplaced secret is hidden.
func MaskPath(document *yaml.Node, path manifest.Path) manifest.Path {
	for i, key := range path {
		if mayBeValue(key, path[:i+1].In(document)) && At(path[:i], document) == inData {
			return path[:i].Key(Hidden)
		}
	}
	return path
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
			entered.ofKey(key, value).visit(key, found)
			entered.Key(key.Value).visit(value, found)
		}
	}
}

// ofKey is the scope of a key itself. One that is a map or a list is a misread value, as in {{ x }}.
func (s Scope) ofKey(key, value *yaml.Node) Scope {
	switch {
	case s != outside && key.Kind != yaml.ScalarNode, s == inData && mayBeValue(key.Value, value):
		return inValue
	case s == inKustomization, s == inGenerator:
		return inKustomization
	}
	return outside
}

// isOnlyVariables reports whether a text holds nothing but variables, with no default or other operand.
func isOnlyVariables(text string) bool {
	hasOperand := func(use *placeholder.Use) bool { return use.Default != "" && use.Default != `""` }
	rest := strings.TrimSpace(placeholder.Variable.Fill(text, ""))
	return rest == "" && !slices.ContainsFunc(placeholder.Uses(text), hasOperand)
}

func (s Scope) isWhole(node *yaml.Node) bool {
	isScalar := node.Kind == yaml.ScalarNode
	switch {
	case s == inValue, s == inData && node.Kind != yaml.MappingNode, s == inGenerator && isScalar:
	case s == inKustomization && isScalar:
		return IsLiteral(node.Value)
	default:
		return isScalar && isEncodedSecret(node.Value)
	}
	// YAML reads an unquoted password that starts with ! as a tag, and one with & as an anchor.
	isPlain := isScalar && node.Style&yaml.TaggedStyle == 0 && node.Anchor == ""
	return !isPlain || !manifest.IsNull(node) && !isOnlyVariables(node.Value)
}
