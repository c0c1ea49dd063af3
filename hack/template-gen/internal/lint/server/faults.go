package server

import (
	"regexp"
	"slices"
	"strings"

	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
)

// Faults returns what is wrong with the schema itself. Paths start at the schema.
func (s *Schema) Faults() (problems []Problem) {
	if s.node == nil {
		return nil
	}
	root := partial.Root(partial.Decode(s.node, partial.Unfilled), &problems)
	if s.err != nil {
		root.Refuse("compare it with the schema of a CRD", "is not a valid schema: %.200s", s.err)
		return problems
	}
	// The rules for the top of a CRD do not hold for a variable.
	wrapper := &structural.Structural{Generic: structural.Generic{Type: "object"}, Properties: map[string]structural.Structural{"v": *s.structural}}
	for _, err := range structural.ValidateStructural(nil, wrapper) {
		switch at := locate(root, strings.TrimPrefix(err.Field, "properties[v]")); {
		case partial.HasUnknown(at.Value), strings.HasSuffix(err.Field, ".pattern"):
		case err.Type == field.ErrorTypeRequired:
			at.Need(err.Field[strings.LastIndex(err.Field, ".")+1:])
		default:
			at.Refuse("change or remove it", "is not allowed in a schema: it %s", err.Detail)
		}
	}
	s.findFaults(root, s.structural, "")
	return problems
}

func (s *Schema) findFaults(at partial.Field, schema *structural.Structural, place string) {
	if schema == nil {
		return
	}
	if kind := at.Get("type"); kind.IsSet() && kind.IsNot("object", "array", "string", "integer", "number", "boolean") {
		kind.Refuse("use one of object, array, string, integer, number, boolean", "is not an allowed value")
		return
	}
	if pattern, _ := at.Get("pattern").Text(); !isPattern(pattern) {
		at.Get("pattern").Refuse("write it in the syntax of Go's regexp package", "is not a valid regular expression")
	}
	if rules := at.Get("x-kubernetes-validations").Items(); len(rules) > 0 {
		for i, result := range s.compileRules(schema, place, false) {
			if result.Error != nil {
				reason, _, _ := strings.Cut(strings.TrimPrefix(result.Error.Detail, "compilation failed: ERROR: <input>:"), "\n")
				rules[i].Get("rule").Refuse("correct the CEL expression", "does not compile: %s", reason)
			}
		}
	}
	if value := at.Get("default"); value.Value != nil {
		for _, p := range NewSchema(at.Path.In(s.node)).Check(value.Path.In(s.node)) {
			added := value.Refuse(p.Next, "%s", p.Cause)
			added.Path, added.MayPass = slices.Concat(value.Path, p.Path), p.MayPass
		}
	}
	for name, property := range at.Get("properties").Entries() {
		s.findFaults(property, propertyOf(schema, name), placeOf(place, schema, name))
	}
	s.findFaults(at.Get("items"), schema.Items, place+itemPlace)
	if schema.AdditionalProperties != nil {
		s.findFaults(at.Get("additionalProperties"), schema.AdditionalProperties.Structural, place+itemPlace)
	}
}

func isPattern(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil
}
