package loop

import (
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/engine/fields"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// ErrNeedsSchema ends a build that needs more than fields.CommonSchema. The caller loads
// kustomize's built-in schema and builds again, which does not repeat the work so far.
var ErrNeedsSchema = errors.New("the built-in schema is not loaded")

// mayHaveSchema reports whether a node may be of a kind in kustomize's built-in
// schema, or has a comment that may be a schema in JSON.
func mayHaveSchema(node *yaml.Node) bool {
	// In a CRD's schema these two fields are maps, which have no Value.
	version, kind := manifest.Get(node, "apiVersion"), manifest.Get(node, "kind")
	isObject := version != nil && kind != nil && version.Value != ""
	return isObject && IsBuiltInVersion(version.Value) || hasSchemaComment(node)
}

func hasSchemaComment(node *yaml.Node) bool {
	return node != nil && (startsWithBrace(node.LineComment) || startsWithBrace(node.HeadComment))
}

func startsWithBrace(comment string) bool {
	return strings.HasPrefix(strings.TrimLeft(comment, "# \t\r\n"), "{")
}

// IsBuiltInVersion is true for every API version in kustomize's built-in schema, and false for most others.
func IsBuiltInVersion(apiVersion string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	return !strings.Contains(group, ".") || strings.HasSuffix(group, ".k8s.io")
}

// needsBuiltInSchema reports whether a merge may meet a list with a merge key that fields.CommonSchema lacks.
func needsBuiltInSchema(object, patch *yaml.Node) bool {
	isCommon := fields.IsCommonKind(manifest.Text(object, "apiVersion"), manifest.Text(object, "kind"))
	if isCommon && !hasSchemaComment(object) && !hasSchemaComment(patch) {
		return listSearch{inCommonKind: true}.inFields(object, patch)
	}
	return listSearch{}.in(object, patch)
}

// listSearch walks an object and a patch together, as the merge does. Either node may be nil.
type listSearch struct {
	inCommonKind bool // the merge goes into some lists
	inOther      bool // within something that another schema may describe
}

func (s listSearch) in(node, patch *yaml.Node) bool {
	s.inOther = s.inOther || mayHaveSchema(node) || mayHaveSchema(patch)
	if manifest.IsList(node) || manifest.IsList(patch) {
		return s.inOther || s.inCommonKind && (holdsOther(node) || holdsOther(patch))
	}
	return s.inFields(node, patch)
}

func (s listSearch) inFields(node, patch *yaml.Node) bool {
	below := func(key, patchKey *yaml.Node) listSearch {
		isStatus := s.inCommonKind && key.Value == "status"
		return listSearch{s.inCommonKind, s.inOther || isStatus || hasSchemaComment(key) || hasSchemaComment(patchKey)}
	}
	for key, value := range manifest.Fields(node) {
		if patchKey, patchValue := manifest.Field(patch, key.Value); below(key, patchKey).in(value, patchValue) {
			return true
		}
	}
	for key, value := range manifest.Fields(patch) {
		if manifest.Get(node, key.Value) == nil && below(key, nil).in(nil, value) {
			return true
		}
	}
	return false
}

func holdsOther(node *yaml.Node) bool {
	return mayHaveSchema(node) || node != nil && slices.ContainsFunc(node.Content, holdsOther)
}
