package fieldrules

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// omit removes the empty or zero fields that a step names, the innermost first.
func (k *Kind) omit(s step, node *yaml.Node, at manifest.Path, report Report) {
	for i, item := range manifest.Items(node) {
		k.omit(s, item, at.Index(i), report)
	}
	manifest.DeleteFields(node, func(key, value *yaml.Node) bool {
		path := at.Key(key.Value)
		if !overlaps(s.path, path) {
			return false
		}
		k.omit(s, value, path, report)
		if s.verb == omitZero {
			return isZero(value) && matches(s.path, path)
		}
		excepts := func(pattern manifest.Path) bool { return matches(pattern, path) }
		if len(path) < len(s.path) || slices.ContainsFunc(s.except, excepts) {
			return false
		}
		if hasEmptyDefault(value) {
			report(value, finding.New("%s is empty unless its variable is set, and %s may refuse an empty value",
				key.Value, k.To).
				Then("give the variable a default that is not empty, or remove the default or the field"))
		}
		return IsEmpty(value)
	})
}

// hasEmptyDefault is true of ${NAME:=""} and ${NAME:=[]}, also in quotes, which kustomize drops.
func hasEmptyDefault(node *yaml.Node) bool {
	if !placeholder.Variable.Starts(node.Value) {
		return false
	}
	value := vars.DefaultOf(manifest.String(node.Value))
	return !manifest.IsNull(value) && IsEmpty(value)
}

// IsEmpty is true of null, "", [] and {}.
func IsEmpty(node *yaml.Node) bool {
	return manifest.IsNull(node) || len(node.Content) == 0 && node.Value == ""
}

func isZero(node *yaml.Node) bool {
	zero := manifest.Scalar{Type: "number", Value: "0"}
	return manifest.ScalarOf(node) == zero || manifest.Equal(node, edit.Bool(false))
}

func isEmptyOrZero(node *yaml.Node) bool { return IsEmpty(node) || isZero(node) }

// HoldsOnly reports whether a value, or each value in a map and in the maps within it, passes a test.
func HoldsOnly(node *yaml.Node, passes func(*yaml.Node) bool) bool {
	for _, value := range manifest.Fields(node) {
		if !HoldsOnly(value, passes) {
			return false
		}
	}
	return manifest.IsMap(node) || passes(node)
}
