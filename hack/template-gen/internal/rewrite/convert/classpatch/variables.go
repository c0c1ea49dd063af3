package classpatch

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/memo"
)

// This file gives values to the variables of a ClusterClass, and runs its Go templates with them.

var (
	templateAction = memo.Regexp(`(?s)\{\{.*?\}\}`)
	fieldChain     = memo.Regexp(`[\s({$-]\.([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)`)
)

// valuesToTry returns the defaults of a class's variables, and then the same with each boolean among
// the named ones flipped. Named variables that a Cluster must set get a value that is not empty.
func valuesToTry(names []string, declared []*yaml.Node) (sets []*yaml.Node) {
	defaults := manifest.Map()
	for _, variable := range declared {
		schema := manifest.Get(variable, "schema", "openAPIV3Schema")
		value := defaultOf(schema)
		if manifest.IsNull(value) && manifest.Text(schema, "type") == "boolean" {
			value = edit.Bool(false)
		}
		manifest.Set(defaults, manifest.Text(variable, "name"), value)
	}
	for _, name := range names {
		i := ops.IndexOf(declared, "name", name)
		mayBeUnset := i >= 0 && !manifest.IsTrue(manifest.Get(declared[i], "required"))
		if manifest.IsNull(valueAt(defaults, name)) && !mayBeUnset {
			defaults = withValue(defaults, name, manifest.String(unknown))
		}
	}
	sets = []*yaml.Node{defaults}
	for _, name := range names {
		if value := valueAt(defaults, name); value != nil && manifest.ScalarOf(value).Type == "boolean" {
			sets = append(sets, withValue(defaults, name, edit.Bool(!manifest.IsTrue(value))))
		}
	}
	return sets
}

func withValue(variables *yaml.Node, name string, value *yaml.Node) *yaml.Node {
	op := ops.New("add", strings.Split(name, "."), value)
	if parent := ops.MissingParent(variables, op); parent != nil {
		return cmp.Or(ops.Apply(variables, parent, op), variables)
	}
	return cmp.Or(ops.Apply(variables, op), variables)
}

// defaultOf is the value that a schema gives a variable. For an object, that is as if a Cluster had set it to {}.
func defaultOf(schema *yaml.Node) *yaml.Node {
	value := cmp.Or(edit.Copy(manifest.Get(schema, "default")), manifest.Null())
	for name, property := range manifest.Fields(manifest.Get(schema, "properties")) {
		inner := defaultOf(property)
		if manifest.IsNull(inner) || manifest.Get(value, name.Value) != nil {
			continue
		}
		if !manifest.IsMap(value) {
			value = manifest.Map()
		}
		manifest.Set(value, name.Value, inner)
	}
	return value
}

func declaredBy(class *yaml.Node) []*yaml.Node {
	return manifest.Items(manifest.Get(class, "spec", "variables"))
}

// schemaOf returns the schema of a variable or of a field in it, or nil.
func schemaOf(class *yaml.Node, path []string) *yaml.Node {
	i := ops.IndexOf(declaredBy(class), "name", path[0])
	if i < 0 {
		return nil
	}
	schema := manifest.Get(declaredBy(class)[i], "schema", "openAPIV3Schema")
	for _, name := range path[1:] {
		schema = manifest.Get(schema, "properties", name)
	}
	return schema
}

func valueAt(variables *yaml.Node, name string) *yaml.Node {
	return manifest.Get(variables, strings.Split(name, ".")...)
}

// variablesOf lists the variables that an operation reads, or the fields of them.
func variablesOf(op *yaml.Node, declared []*yaml.Node) (names []string) {
	if name := manifest.Text(op, "valueFrom", "variable"); variablePath().MatchString(name) {
		return []string{name}
	}
	for _, action := range templateAction().FindAllString(manifest.Text(op, "valueFrom", "template"), -1) {
		for _, match := range fieldChain().FindAllStringSubmatch(action, -1) {
			variable, _, _ := strings.Cut(match[1], ".")
			isDeclared := variable == "builtin" || ops.IndexOf(declared, "name", variable) >= 0
			if isDeclared && !slices.Contains(names, match[1]) {
				names = append(names, match[1])
			}
		}
	}
	return names
}

// isDisabledBy reports whether a patch tests one of the variables, and is off for these values.
func (c *Converter) isDisabledBy(patch *yaml.Node, variables []string, values *yaml.Node) bool {
	text := manifest.Text(patch, "enabledIf")
	isTested := func(name string) bool { return strings.Contains(text, "."+strings.Split(name, ".")[0]) }
	return slices.ContainsFunc(variables, isTested) && !manifest.IsTrue(c.runTemplate(text, values))
}

// runTemplate returns the value that a Go template gives, or nil if that is not known.
func (c *Converter) runTemplate(text string, variables *yaml.Node) *yaml.Node {
	var data map[string]any
	if variables.Decode(&data) != nil {
		return nil
	}
	maps.DeleteFunc(data, func(_ string, value any) bool { return value == nil })
	output, ok := c.RunTemplate(text, data)
	documents, err := manifest.Decode("", []byte(output))
	switch {
	case !ok || err != nil:
		return nil
	case len(documents) == 0:
		return manifest.Null()
	}
	return manifest.Expand(documents[0])
}

// isFalse reports whether a Go template's if takes a value for false.
func isFalse(value *yaml.Node) bool {
	return fieldrules.IsEmpty(value) || manifest.Equal(value, edit.Bool(false))
}
