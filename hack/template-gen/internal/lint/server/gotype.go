package server

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/builtin"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// TypeProblems returns the values that a client such as clusterctl cannot decode into a Go type.
// Unlike the API server, it minds neither unknown nor missing fields.
func TypeProblems(node *yaml.Node, goType reflect.Type) []Problem {
	type decodingKey struct{ reflect.Type }
	schema := compileOnce(decodingKey{goType}, func(s *Schema) error {
		return s.compile(typesOnly(builtin.SchemaOf(goType)), nil)
	})
	return runOn(node, partial.Unfilled, func(r *run) {
		r.validate(schema, r.root, false)
		if goType == reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]() {
			r.checkSchemaTypes()
		}
	})
}

// typesOnly strips a Go type's schema of what the API server checks after decoding.
func typesOnly(schema *apiextensions.JSONSchemaProps) *apiextensions.JSONSchemaProps {
	schema.Required, schema.Enum, schema.MinLength, schema.MinItems, schema.Nullable = nil, nil, nil, nil, true
	for name, property := range schema.Properties {
		schema.Properties[name] = *typesOnly(&property)
	}
	if schema.Items != nil {
		typesOnly(schema.Items.Schema)
	}
	if schema.AdditionalProperties != nil {
		typesOnly(schema.AdditionalProperties.Schema)
	}
	return schema
}

// checkSchemaTypes decodes the schemas of a CRD, whose Go type is recursive and so has no schema itself.
func (r *run) checkSchemaTypes() {
	for _, version := range r.root.Get("spec", "versions").Items() {
		at := version.Get("schema", "openAPIV3Schema")
		node := at.Path.In(r.node)
		if manifest.IsNull(node) || placeholder.Has(node.Value) {
			continue
		}
		if wrong, isWrong := errors.AsType[*json.UnmarshalTypeError](NewSchema(node).err); isWrong {
			kind, _, _ := strings.Cut(wrong.Value, " ") // a number's value follows
			at.Refuse("has a value of the wrong type, %s, at %s", kind, wrong.Field).Then("correct the value")
		}
	}
}
