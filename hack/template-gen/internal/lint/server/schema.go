package server

import (
	"go.yaml.in/yaml/v3"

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
	isUnset := value == nil || manifest.IsNull(value) && manifest.Text(schema, "nullable") != "true"
	if fallback := manifest.Get(schema, "default"); fallback != nil && isUnset {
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
		isMissing := manifest.IsMap(value) && manifest.Get(value, key.Value) == nil
		if isMissing && manifest.Get(property, "default") != nil {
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
