package builtin

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
)

type props = apiextensions.JSONSchemaProps

// SchemaOf describes what strict decoding into a Go type accepts. A schema, unlike
// the decoder, finds every problem, gives its exact path, and copes with variables.
func SchemaOf(goType reflect.Type) *apiextensions.JSONSchemaProps {
	for goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	switch name := goType.Name(); {
	case name == "IntOrString":
		return &props{XIntOrString: true}
	case name == "Quantity":
		return &props{XIntOrString: true, Format: "go-quantity"}
	case name == "Time" || name == "MicroTime":
		return &props{Type: "string", Format: "go-time"}
	case name == "JSONSchemaProps", reflect.PointerTo(goType).Implements(reflect.TypeFor[json.Unmarshaler]()):
		return &props{XPreserveUnknownFields: new(true)}
	}
	switch goType.Kind() {
	case reflect.Struct:
		return structSchema(goType)
	case reflect.Map:
		values := &apiextensions.JSONSchemaPropsOrBool{Allows: true, Schema: elementSchema(goType)}
		return &props{Type: "object", AdditionalProperties: values}
	case reflect.Slice:
		if goType.Elem().Kind() == reflect.Uint8 {
			return &props{Type: "string", Format: "go-bytes"}
		}
		return &props{Type: "array", Items: &apiextensions.JSONSchemaPropsOrArray{Schema: elementSchema(goType)}}
	case reflect.String:
		schema := &props{Type: "string"}
		for value := range strings.FieldsSeq(enums[goType.Name()]) {
			schema.Enum = append(schema.Enum, value)
		}
		if schema.Enum != nil {
			schema.Enum = append(schema.Enum, "")
		}
		return schema
	case reflect.Bool:
		return &props{Type: "boolean"}
	case reflect.Int32:
		return &props{Type: "integer", Format: "int32"}
	case reflect.Float64:
		return &props{Type: "number"}
	default:
		return &props{Type: "integer"}
	}
}

// elementSchema allows null, which the decoder turns into the zero value, unless that would lack a field.
func elementSchema(goType reflect.Type) *props {
	schema := SchemaOf(goType.Elem())
	schema.Nullable = len(schema.Required) == 0
	return schema
}

func structSchema(goType reflect.Type) *props {
	schema := &props{Type: "object", Properties: map[string]props{}, Required: strings.Fields(required[goType.Name()])}
	for name, fieldType := range jsonFields(goType) {
		property := SchemaOf(fieldType)
		if slices.Contains(schema.Required, name) { // in Go, an empty value is a missing one
			property.MinLength, property.MinItems = new(int64(1)), new(int64(1))
		}
		schema.Properties[name] = *property
	}
	return schema
}

// jsonFields returns the types of a struct's fields by their names in JSON, with those of its inlined structs.
func jsonFields(goType reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range goType.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case name == "" && field.Anonymous:
			maps.Copy(fields, jsonFields(field.Type))
		case name != "" && name != "-":
			fields[name] = field.Type
		case field.Tag == "" && field.IsExported():
			fields[strings.ToLower(field.Name[:1])+field.Name[1:]] = field.Type
		}
	}
	return fields
}
