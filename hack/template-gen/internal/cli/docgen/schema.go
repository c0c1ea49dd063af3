package main

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/plan/config"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

const schemaFile = "template-gen.schema.json"

// schema is as much of JSON Schema as the config needs.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        string             `json:"type,omitempty"`
	Enum        []any              `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Additional  any                `json:"additionalProperties,omitempty"` // false or a *schema
}

// configSchema describes template-gen.yaml to editors. It requires no key, since
// any key of a target may come from defaults.
func configSchema() (string, error) {
	root := schemaOf(reflect.TypeFor[config.Config]())
	root.Dialect = "http://json-schema.org/draft-07/schema#"
	root.Title = config.FileName
	root.Properties["version"].Enum = []any{config.Version}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(root)
	return text.String(), err
}

func schemaOf(goType reflect.Type) *schema {
	if config.TakesString(goType) {
		return &schema{AnyOf: []*schema{{Type: "string"}, longFormOf(goType)}}
	}
	return longFormOf(goType)
}

func longFormOf(goType reflect.Type) *schema {
	switch goType {
	case reflect.TypeFor[yaml.Node]():
		return &schema{}
	case reflect.TypeFor[time.Duration]():
		return &schema{Type: "string", Pattern: `^([0-9]*\.?[0-9]+(ns|us|µs|ms|s|m|h))+$`}
	}
	switch goType.Kind() {
	case reflect.Pointer:
		return schemaOf(goType.Elem())
	case reflect.Struct:
		return objectSchema(goType)
	case reflect.Map:
		return &schema{Type: "object", Additional: schemaOf(goType.Elem())}
	case reflect.Slice:
		return &schema{Type: "array", Items: schemaOf(goType.Elem())}
	case reflect.String:
		return &schema{Type: "string"}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int:
		return &schema{Type: "integer"}
	}
	panic(fmt.Sprintf("schemaOf has no case for %s", goType))
}

func objectSchema(structType reflect.Type) *schema {
	object := &schema{Type: "object", Properties: map[string]*schema{}, Additional: false}
	for _, key := range config.KeysOf(structType) {
		property := schemaOf(key.Type)
		property.Description = key.Doc
		property.Enum = slice.Map(key.Enum, func(word string) any { return word })
		object.Properties[key.Name] = property
	}
	return object
}
