package crd

import (
	"encoding/json"
	"slices"
	"strconv"
	"sync"

	"go.yaml.in/yaml/v3"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// schema is the schema of one value, compiled when a value first reaches it. A nil
// schema allows anything.
type schema struct {
	node     *yaml.Node
	compiled func() *compiled
}

// compiled holds the rules for a value itself apart from those for its parts, so
// that each of the library's errors has a known path.
type compiled struct {
	rules     spec.Schema
	whole     *validate.SchemaValidator
	partial   *validate.SchemaValidator // without the rules that compare a value that is not wholly known
	names     []string
	fields    map[string]*schema
	defaults  map[string]*yaml.Node
	others    *schema // for the keys of a map
	items     *schema
	isOpen    bool // to unknown fields
	isObject  bool // with apiVersion, kind and metadata
	keepsNull bool
}

func newSchema(node *yaml.Node) *schema {
	if node == nil || node.Kind != yaml.MappingNode {
		return nil
	}
	s := &schema{node: node}
	s.compiled = sync.OnceValue(s.compile)
	return s
}

var ownRules = []string{
	"type", "format", "nullable", "enum", "required", "pattern", "minLength", "maxLength", "minimum", "maximum", "exclusiveMinimum",
	"exclusiveMaximum", "multipleOf", "minItems", "maxItems", "minProperties", "maxProperties", "allOf", "anyOf", "oneOf", "not",
}

func (s *schema) compile() *compiled {
	c := &compiled{
		fields: map[string]*schema{}, defaults: map[string]*yaml.Node{},
		others:    newSchema(manifest.Get(s.node, "additionalProperties")),
		items:     newSchema(manifest.Get(s.node, "items")),
		isOpen:    isSet(s.node, "x-kubernetes-preserve-unknown-fields") || isSet(s.node, "additionalProperties"),
		isObject:  isSet(s.node, "x-kubernetes-embedded-resource"),
		keepsNull: isSet(s.node, "nullable"),
	}
	for key, field := range manifest.Fields(manifest.Get(s.node, "properties")) {
		c.names, c.fields[key.Value] = append(c.names, key.Value), newSchema(field)
		if value := manifest.Get(field, "default"); value != nil {
			c.defaults[key.Value] = value
		}
	}
	own := map[string]any{}
	for key, value := range manifest.Fields(s.node) {
		if slices.Contains(ownRules, key.Value) && !hasReference(value) {
			own[key.Value] = plain(value)
		}
	}
	if text, err := json.Marshal(own); err != nil || json.Unmarshal(text, &c.rules) != nil {
		c.rules = spec.Schema{} // the API server would not take such a CRD, so it says nothing of the template
	}
	if isSet(s.node, "x-kubernetes-int-or-string") {
		c.rules.Type, c.rules.AnyOf = spec.StringOrArray{"integer", "string"}, nil
	}
	partial := c.rules
	partial.Enum, partial.AllOf, partial.AnyOf, partial.OneOf, partial.Not = nil, nil, nil, nil, nil
	c.whole = validate.NewSchemaValidator(&c.rules, nil, "", strfmt.Default)
	c.partial = validate.NewSchemaValidator(&partial, nil, "", strfmt.Default)
	return c
}

// hasReference finds a $ref, which no CRD may have and on which the library panics.
func hasReference(node *yaml.Node) bool {
	return manifest.Get(node, "$ref") != nil || slices.ContainsFunc(node.Content, hasReference)
}

// plain is a node as the API server has it after decoding.
func plain(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for key, value := range manifest.Fields(node) {
			fields[key.Value] = plain(value)
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = plain(item)
		}
		return items
	}
	scalar := manifest.ScalarOf(node)
	switch scalar.Type {
	case "null":
		return nil
	case "boolean":
		return scalar.Value == "true"
	case "number":
		if integer, err := strconv.ParseInt(scalar.Value, 10, 64); err == nil {
			return integer
		}
		if float, err := strconv.ParseFloat(scalar.Value, 64); err == nil {
			return float
		}
	}
	return scalar.Value
}

// objectFields are the fields that the API server checks itself, whatever a CRD says of them.
var objectFields = sync.OnceValue(func() map[string]*schema {
	documents, _ := manifest.Decode("", []byte(`
properties:
  apiVersion: {type: string}
  kind: {type: string}
  metadata:
    type: object
    properties:
      name: {type: string}
      generateName: {type: string}
      namespace: {type: string}
      labels: {type: object, additionalProperties: {type: string}}
      annotations: {type: object, additionalProperties: {type: string}}
      finalizers: {type: array, items: {type: string}}
      ownerReferences: {type: array}
      managedFields: {type: array}
      uid: {type: string}
      resourceVersion: {type: string}
      selfLink: {type: string}
      generation: {type: integer}
      creationTimestamp: {type: string}
      deletionTimestamp: {type: string}
      deletionGracePeriodSeconds: {type: integer}
`))
	return newSchema(documents[0]).compiled().fields
})
