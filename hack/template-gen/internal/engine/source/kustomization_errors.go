package source

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"
	k8syaml "sigs.k8s.io/yaml"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

var (
	unknownField = memo.Regexp(`unknown field "(.*)"`)
	wrongType    = memo.Regexp(`cannot unmarshal (\w+).* into Go struct field \w*\.(\S+) of type`)
)

func (k *Kustomization) explain(err error) error {
	if k.Malformed != nil {
		return k.Malformed
	}
	if match := unknownField().FindStringSubmatch(err.Error()); match != nil {
		return k.explainUnknown(match[1])
	}
	if match := wrongType().FindStringSubmatch(err.Error()); match != nil {
		return k.explainType(match[2], match[1])
	}
	return finding.In(k.File, "this is not a kustomization").Then("write it as a map of fields, such as resources")
}

func (k *Kustomization) explainUnknown(name string) error {
	key, known := findUnknown(k.node, reflect.TypeFor[types.Kustomization](), name)
	pos := manifest.PosOf(k.File, key)
	if secret.IsLiteral(name) {
		return finding.At(pos, "a KEY=VALUE pair stands where kustomize wants the name of a field").
			Then("list it under literals, in quotes")
	}
	problem := finding.At(pos, "kustomize has no field %.60q here", name).Marking(name)
	if nearest := finding.NearestWithin(len(name)/2, name, known); nearest != "" {
		return problem.Then("check the indentation and the spelling; the nearest field name is %q", nearest)
	}
	return problem.Then("check the indentation and the spelling")
}

// findUnknown returns the first key with a name that its place does not have, and the names that the place has.
func findUnknown(node *yaml.Node, t reflect.Type, name string) (key *yaml.Node, known []string) {
	fields := jsonFields(t)
	for _, item := range manifest.Items(node) {
		if key, known := findUnknown(item, t, name); key != nil {
			return key, known
		}
	}
	for key, value := range manifest.Fields(node) {
		names := slices.Sorted(maps.Keys(fields))
		field := slice.Find(names, func(known string) bool { return strings.EqualFold(known, key.Value) })
		if field == "" && key.Value == name && len(names) > 0 {
			return key, names
		}
		if key, known := findUnknown(value, fields[field], name); key != nil {
			return key, known
		}
	}
	return nil, nil
}

// explainType is for a value of the wrong type. goPath has no indexes, and also names Go's embedded structs.
func (k *Kustomization) explainType(goPath, jsonType string) error {
	isStruct := func(name string) bool { return name != "" && unicode.IsUpper(rune(name[0])) }
	field := slices.DeleteFunc(strings.Split(goPath, "."), isStruct)
	next := "check its dashes, quotes and indentation"
	if jsonType == "number" || jsonType == "bool" {
		next = "put the value in quotes if it is text, or else check the indentation"
	} else if goPath == "patches" && jsonType == "string" { // as kustomize 3 took them
		next = "write each entry as `- path: FILE`"
	}
	pos, found := k.Pos(field...), false
	manifest.Walk(k.node, func(at manifest.Path, node *yaml.Node) {
		names := slice.Without(at, func(element string) bool { return strings.Trim(element, "0123456789") == "" })
		if !found && names.HasPrefix(field) && jsonTypeOf(node) == jsonType {
			pos, found = k.Pos(at...), true
		}
	})
	return finding.At(pos, "%s cannot hold a value of type %s", strings.Join(field, "."), jsonType).Then("%s", next)
}

// jsonTypeOf reads a node as a kustomization is read: by YAML 1.1, in which no and on are booleans.
func jsonTypeOf(node *yaml.Node) string {
	if node.Kind != yaml.ScalarNode {
		return map[yaml.Kind]string{yaml.MappingNode: "object", yaml.SequenceNode: "array"}[node.Kind]
	}
	var value any = node.Value
	if node.Style == 0 {
		_ = k8syaml.Unmarshal([]byte(node.Value), &value) // it stays text
	}
	switch value.(type) {
	case bool:
		return "bool"
	case float64:
		return "number"
	}
	return "string"
}

// jsonFields gives the type of each field of a struct, or of the items of a list, by its JSON name. t may be nil.
func jsonFields(t reflect.Type) map[string]reflect.Type {
	for t != nil && (t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice) {
		t = t.Elem()
	}
	fields := map[string]reflect.Type{}
	if t == nil || t.Kind() != reflect.Struct {
		return fields
	}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field.Type
		}
	}
	return fields
}

func (k *Kustomization) explainEmpty() error {
	if len(manifest.Items(manifest.Get(k.node, "resources"))) > 0 {
		return finding.At(manifest.PosOf(k.File, k.node),
			"kustomize reads only the first document of %s, which is empty",
			path.Base(k.File)).
			Then("remove the extra --- above this line")
	}
	return finding.In(k.File, "the kustomization is empty").Then("list its resources")
}
