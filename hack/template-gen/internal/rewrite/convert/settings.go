package convert

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// convertSettings updates what a kustomization, a file of configurations or a plugin's
// config says about converted kinds: field specs, name references and vars.
func (c *conversion) convertSettings(node *yaml.Node) {
	for key, value := range manifest.Fields(node) {
		switch key.Value {
		case "vars":
			c.convertVars(value)
		case "patches", "patchesJson6902", "replacements", "target":
		default:
			c.convertSettings(value)
		}
	}
	for _, item := range manifest.Items(node) {
		c.convertSettings(item)
	}
	if manifest.IsList(node) {
		node.Content = slice.FlatMap(node.Content, c.convertFieldSpec)
	}
}

// convertFieldSpec returns the items that take the place of one: none if its field is gone,
// and further ones if it names no kind and its field moves in some.
func (c *conversion) convertFieldSpec(spec *yaml.Node) []*yaml.Node {
	specs := []*yaml.Node{spec}
	for _, kind := range c.kindsNamedBy(spec) {
		own, path := spec, manifest.Text(spec, "path")
		field := kind.Follow(strings.Split(path, "/"))
		if !field.Dropped && kind.Follow(strings.Split(path+"/namespace", "/")).Dropped {
			field.Path = field.Path.Key("name") // given a whole reference, kustomize would also set its namespace
		}
		moved := strings.Join(field.Path, "/")
		switch {
		case manifest.Text(spec, "kind") != "" && field.Dropped:
			return nil
		case manifest.Text(spec, "kind") != "":
		case field.Dropped || moved == path:
			continue
		default:
			own = edit.Detached(spec)
			edit.SetText(own, "kind", kind.Name)
			specs = append(specs, own)
		}
		if manifest.Text(own, "version") != "" {
			edit.SetText(own, "version", kind.To)
		}
		if path != "" {
			edit.SetText(own, "path", moved)
		}
	}
	return specs
}

// kindsNamedBy returns the converted kinds that a field spec or the objref of a var applies to.
func (c *conversion) kindsNamedBy(node *yaml.Node) []*fieldrules.Kind {
	allows := func(field, value string) bool { return cmp.Or(manifest.Text(node, field), value) == value }
	return slice.Filter(c.Rules.Kinds, func(kind *fieldrules.Kind) bool {
		isOldVersion := allows("version", kind.From) && allows("apiVersion", kind.OldAPIVersion())
		return c.hasOld[kind] && allows("kind", kind.Name) && allows("group", kind.Group) && isOldVersion
	})
}

func (c *conversion) convertVars(vars *yaml.Node) {
	for _, variable := range manifest.Items(vars) {
		object := edit.Value(variable, "objref")
		for _, kind := range c.kindsNamedBy(object) {
			for field, value := range map[string]string{"apiVersion": kind.NewAPIVersion(), "version": kind.To} {
				if manifest.Text(object, field) != "" {
					edit.SetText(object, field, value)
				}
			}
			if path := edit.Value(edit.Value(variable, "fieldref"), "fieldPath"); path != nil {
				if field := kind.Follow(strings.Split(path.Value, ".")); !field.Dropped {
					path.Value = field.Path.String()
				}
			}
		}
	}
}
