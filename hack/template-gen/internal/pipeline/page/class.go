package page

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/secret"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/markup"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// field is a variable of a ClusterClass, or a field within one.
type field struct {
	name        string // such as network.subnets[].cidr
	isNested    bool
	kind        string // these two are in Markdown
	byDefault   string
	description string
}

// fieldsOf returns each variable of a class, followed by its fields.
func fieldsOf(class manifest.Object) (fields []field) {
	for _, variable := range manifest.Items(manifest.Get(class.Node, "spec", "variables")) {
		top := field{name: manifest.Text(variable, "name")}
		isRequired := manifest.IsTrue(manifest.Get(variable, "required"))
		fields = appendField(fields, top, manifest.Get(variable, "schema", "openAPIV3Schema"), isRequired)
	}
	return fields
}

func appendField(fields []field, f field, schema *yaml.Node, isRequired bool) []field {
	f.kind = kindOf(schema)
	f.description = manifest.Text(schema, "description")
	switch byDefault := manifest.Get(schema, "default"); {
	case byDefault != nil && hasPassword(schema):
		f.byDefault = hidden
	case byDefault != nil:
		f.byDefault = valueOf(byDefault)
	case isRequired:
		f.byDefault = required
	}
	return appendFieldsWithin(append(fields, f), f.name, schema)
}

func appendFieldsWithin(fields []field, name string, schema *yaml.Node) []field {
	if items := manifest.Get(schema, "items"); items != nil {
		fields = appendFieldsWithin(fields, name+"[]", items)
	}
	if values := manifest.Get(schema, "additionalProperties"); manifest.IsMap(values) {
		fields = appendFieldsWithin(fields, name+".*", values)
	}
	for key, property := range manifest.Fields(manifest.Get(schema, "properties")) {
		isKey := func(item *yaml.Node) bool { return item.Value == key.Value }
		isRequired := slices.ContainsFunc(manifest.Items(manifest.Get(schema, "required")), isKey)
		fields = appendField(fields, field{name: name + "." + key.Value, isNested: true}, property, isRequired)
	}
	return fields
}

// kindOf says which values a schema takes.
func kindOf(schema *yaml.Node) string {
	items, values := manifest.Get(schema, "items"), manifest.Get(schema, "additionalProperties")
	switch choices := manifest.Items(manifest.Get(schema, "enum")); {
	case len(choices) > 0 && !hasPassword(schema):
		return joined(slice.Map(choices, valueOf), "or")
	case items != nil:
		return "list of " + kindOf(items)
	case manifest.IsMap(values):
		return "map of " + kindOf(values)
	case manifest.IsTrue(manifest.Get(schema, "x-kubernetes-int-or-string")):
		return "integer or string"
	}
	return markup.Text(cmp.Or(manifest.Text(schema, "type"), "any"))
}

// hasPassword reports whether a schema marks its value as a password, or a part of it.
func hasPassword(schema *yaml.Node) (has bool) {
	manifest.Walk(schema, func(_ manifest.Path, node *yaml.Node) {
		has = has || manifest.Text(node, "format") == "password"
	})
	return has
}

// valueOf writes a value on one line. The default of a ${VARIABLE} in it is left to the table of those.
func valueOf(node *yaml.Node) string {
	text := inline(secret.At(nil).Mask(node))
	if secret.WithoutCredentials(text) != text {
		return hidden
	}
	return shortCode(placeholder.Plain(text))
}

func inline(node *yaml.Node) string {
	var parts []string
	for key, value := range manifest.Fields(node) {
		parts = append(parts, key.Value+": "+inline(value))
	}
	switch {
	case manifest.IsMap(node):
		return "{" + strings.Join(parts, ", ") + "}"
	case manifest.IsList(node):
		return "[" + strings.Join(slice.Map(manifest.Items(node), inline), ", ") + "]"
	}
	return cmp.Or(node.Value, `""`)
}

// hasWorkersOf reports whether a class has each worker class of a Cluster. Often several classes share a name.
func hasWorkersOf(class, cluster manifest.Object) bool {
	for _, kind := range capi.WorkerKinds {
		offered := manifest.Items(manifest.Get(class.Node, "spec", "workers", kind.List))
		for _, worker := range manifest.Items(manifest.Get(cluster.Node, "spec", "topology", "workers", kind.List)) {
			isIt := func(other *yaml.Node) bool {
				return placeholder.MayEqual(manifest.Text(other, "class"), manifest.Text(worker, "class"))
			}
			if !slices.ContainsFunc(offered, isIt) {
				return false
			}
		}
	}
	return true
}
