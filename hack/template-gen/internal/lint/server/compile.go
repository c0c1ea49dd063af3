package server

import (
	"encoding/json"
	"errors"
	"reflect"

	"go.yaml.in/yaml/v3"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/crd"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/builtin"
	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/server/partial"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// Schema is an openAPIV3Schema in the forms that the API server's validators take.
type Schema struct {
	node       *yaml.Node // nil for a Go type
	structural *structural.Structural
	openAPI    spec.Schema
	err        error // why the API server would not take the schema

	programs memo.Map[string, []cel.CompilationResult] // by place, compiled when a value first gets there
}

// schemas holds every schema that was compiled, by its Go type or its digest.
var schemas memo.Map[any, *Schema]

func compileOnce(key any, compile func(*Schema) error) *Schema {
	s, _ := schemas.Get(key, func() (*Schema, error) {
		s := &Schema{}
		s.err = compile(s)
		return s, nil
	})
	return s
}

func schemaOfType(goType reflect.Type) *Schema {
	return compileOnce(goType, func(s *Schema) error { return s.compile(builtin.SchemaOf(goType), nil) })
}

// NewSchema returns the schema that a node describes, such as that of a ClusterClass's variable.
// A schema that the API server would not take allows anything, and has Faults.
func NewSchema(openAPIV3Schema *yaml.Node) *Schema {
	if openAPIV3Schema == nil {
		return &Schema{err: errors.New("there is no schema")}
	}
	return schemaByDigest(crd.DigestOf(openAPIV3Schema), openAPIV3Schema)
}

func schemaByDigest(digest crd.Digest, node *yaml.Node) *Schema {
	return compileOnce(digest, func(s *Schema) error {
		s.node = node
		var external apiextensionsv1.JSONSchemaProps
		var internal apiextensions.JSONSchemaProps
		text, err := json.Marshal(keywords(node))
		if err == nil {
			err = json.Unmarshal(text, &external)
		}
		if err == nil {
			err = apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(&external, &internal, nil)
		}
		if err != nil {
			return err
		}
		return s.compile(&internal, validation.StripUnsupportedFormatsPostProcess)
	})
}

func (s *Schema) compile(props *apiextensions.JSONSchemaProps, finish validation.PostProcessFunc) (err error) {
	s.structural, err = structural.NewStructural(props)
	if err != nil {
		return err
	}
	return validation.ConvertJSONSchemaPropsWithPostProcess(props, &s.openAPI, finish)
}

// promisesDefault finds the descriptions that say that a field is filled in when it is left out.
var promisesDefault = memo.Regexp(`(?i)\b(default(s|ed)|by default|default (is|value)|optional|` +
	`if (not (set|specified|provided)|unset|omitted|empty))\b`)

// keywords decodes a schema. It leaves out the keywords that have a variable,
// and the descriptions, which are most of a CRD, unless they promise a default.
func keywords(schema *yaml.Node) any {
	if schema.Kind != yaml.MappingNode {
		return partial.Decode(schema, partial.Unfilled)
	}
	decoded := map[string]any{}
	for key, value := range manifest.Fields(schema) {
		switch key.Value {
		case "description", "example":
		case "items", "additionalProperties":
			decoded[key.Value] = keywords(value)
		case "properties":
			decoded[key.Value] = propertiesOf(schema)
		default:
			if plain := partial.Decode(value, partial.Unfilled); !partial.HasUnknown(plain) {
				decoded[key.Value] = plain
			}
		}
	}
	return decoded
}

// propertiesOf decodes the properties of a schema, and marks the required ones that promise a default.
func propertiesOf(schema *yaml.Node) map[string]any {
	properties := map[string]any{}
	for name, property := range manifest.Fields(manifest.Get(schema, "properties")) {
		properties[name.Value] = keywords(property)
	}
	for _, name := range manifest.Items(manifest.Get(schema, "required")) {
		property, isMap := properties[name.Value].(map[string]any)
		description := manifest.Text(schema, "properties", name.Value, "description")
		if isMap && promisesDefault().MatchString(description) {
			property["description"] = hasDefault
		}
	}
	return properties
}

// hasDefault takes the place of a description that promises a default.
const hasDefault = "has a default"
