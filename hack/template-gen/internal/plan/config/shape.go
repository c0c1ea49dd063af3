package config

import (
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// Key is one key of a config type.
type Key struct {
	Name string
	Doc  string
	Enum []string
	Type reflect.Type
}

// KeysOf lists the keys of one of this package's struct types.
func KeysOf(structType reflect.Type) []Key {
	var keys []Key
	for field := range structType.Fields() {
		switch name := field.Tag.Get("yaml"); name {
		case "", "-":
		case ",inline":
			keys = append(keys, KeysOf(field.Type)...)
		default:
			enum := strings.FieldsFunc(field.Tag.Get("enum"), func(r rune) bool { return r == ',' })
			keys = append(keys, Key{Name: name, Doc: field.Tag.Get("doc"), Enum: enum, Type: field.Type})
		}
	}
	return keys
}

// TakesString reports whether a type may also be written as one string, which its UnmarshalYAML then reads.
func TakesString(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]())
}

// checkShape compares a node with the type it is to be decoded into. The YAML
// library's own errors would name Go types, and quote values that may be secret.
func checkShape(file, what string, node *yaml.Node, want reflect.Type) []*finding.Finding {
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	isStringForm := TakesString(want) && node != nil && node.Kind == yaml.ScalarNode
	if manifest.IsNull(node) || want == reflect.TypeFor[yaml.Node]() || isStringForm {
		return nil
	}
	if expected, fits := fit(node, want); !fits {
		if TakesString(want) {
			expected = "a string or " + expected
		}
		problem := finding.At(manifest.PosOf(file, node), "%s must be %s", what, expected)
		if want.Kind() == reflect.String && node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle != 0 {
			return []*finding.Finding{problem.Then("put the value in quotes, because it starts with {")}
		}
		return []*finding.Finding{problem.Then("correct the value; template-gen's docs/config.md describes each key")}
	}
	var problems []*finding.Finding
	for _, item := range manifest.Items(node) {
		problems = append(problems, checkShape(file, "an item of "+what, item, want.Elem())...)
	}
	for key, value := range manifest.Fields(node) {
		if want.Kind() == reflect.Map {
			problems = append(problems, checkShape(file, key.Value, value, want.Elem())...)
		} else {
			problems = append(problems, checkKey(file, key, value, KeysOf(want))...)
		}
	}
	return problems
}

func fit(node *yaml.Node, want reflect.Type) (expected string, fits bool) {
	decodes := func() bool { return node.Kind == yaml.ScalarNode && node.Decode(reflect.New(want).Interface()) == nil }
	switch kind := want.Kind(); {
	case want == reflect.TypeFor[time.Duration]():
		return "a duration, such as 30s", decodes()
	case kind == reflect.Struct || kind == reflect.Map:
		return "a map of keys and values", node.Kind == yaml.MappingNode
	case kind == reflect.Slice:
		return "a list, such as [a, b]", node.Kind == yaml.SequenceNode
	case kind == reflect.Bool:
		return "true or false", decodes()
	case kind == reflect.Int:
		return "a whole number", decodes()
	}
	return "a string", decodes()
}

func checkKey(file string, key, value *yaml.Node, known []Key) []*finding.Finding {
	names := slice.Map(known, func(candidate Key) string { return candidate.Name })
	i := slices.Index(names, key.Value)
	if i < 0 {
		return []*finding.Finding{finding.At(manifest.PosOf(file, key), "unknown key %.60q", key.Value).
			Then("the nearest known key is %q", finding.Nearest(key.Value, names))}
	}
	if enum := known[i].Enum; len(enum) > 0 && !manifest.IsNull(value) && !slices.Contains(enum, value.Value) {
		return []*finding.Finding{finding.At(manifest.PosOf(file, value), "%s cannot be %.60q", key.Value, value.Value).
			Then("use %s", strings.Join(enum, " or "))}
	}
	return checkShape(file, key.Value, value, known[i].Type)
}
