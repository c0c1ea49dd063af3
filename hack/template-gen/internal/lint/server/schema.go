package server

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// Check checks a value that is not an object, after applying the schema's defaults. Paths start at the value.
func (s *Schema) Check(value *yaml.Node) []Problem {
	if s.err != nil || value == nil {
		return nil
	}
	return withVariables(s.Default(value), func(r *run) {
		r.decode(s, r.root, false)
		r.validate(s, r.root, false)
	})
}

// Default returns a value with the schema's defaults filled in, and with its variables as
// they are written. For nil, it returns the schema's own default, or nil. It changes no node.
func (s *Schema) Default(value *yaml.Node) *yaml.Node { return withDefaults(value, s.node) }

func withDefaults(value, schema *yaml.Node) *yaml.Node {
	if fallback := manifest.Get(schema, "default"); fallback != nil && (value == nil || manifest.IsNull(value) && manifest.Text(schema, "nullable") != "true") {
		value = fallback
	}
	if value == nil || schema == nil || value.Kind == yaml.ScalarNode {
		return value
	}
	filled, properties := *value, manifest.Get(schema, "properties")
	filled.Content = nil
	for _, item := range manifest.Items(value) {
		filled.Content = append(filled.Content, withDefaults(item, manifest.Get(schema, "items")))
	}
	for key, child := range manifest.Fields(value) {
		property := manifest.Get(properties, key.Value)
		if property == nil {
			property = manifest.Get(schema, "additionalProperties")
		}
		filled.Content = append(filled.Content, key, withDefaults(child, property))
	}
	for key, property := range manifest.Fields(properties) {
		if value.Kind == yaml.MappingNode && manifest.Get(value, key.Value) == nil && manifest.Get(property, "default") != nil {
			filled.Content = append(filled.Content, key, withDefaults(nil, property))
		}
	}
	return &filled
}

// TypeAt returns the OpenAPI type of the field at a path: "any" if the schema
// leaves it open, and "" if the schema has no such field.
func (s *Schema) TypeAt(path manifest.Path) string {
	at := s.structural
	for _, element := range path {
		if at == nil {
			break
		}
		child := at.Items
		if child == nil {
			child = propertyOf(at, element)
		}
		if child == nil && !at.XPreserveUnknownFields && at.AdditionalProperties == nil {
			return ""
		}
		at = child
	}
	if at == nil || at.Type == "" {
		return "any"
	}
	return at.Type
}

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
