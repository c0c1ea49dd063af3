package convert

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// class converts the patches of a ClusterClass. Their selectors are converted later, like any other reference.
func (c *converter) class(class *yaml.Node, report fieldrules.Report) {
	c.noteExtensions(class, report)
	c.skipEmptyValues(class)
	for _, patch := range manifest.Items(manifest.Get(class, "spec", "patches")) {
		list := manifest.Get(patch, "definitions")
		if !manifest.IsList(list) {
			continue
		}
		var definitions []*yaml.Node
		for _, definition := range list.Content {
			definitions = append(definitions, c.definition(definition, report)...)
		}
		list.Content = definitions
	}
	dropEmptyPatches(class)
}

func isClass(node *yaml.Node) bool { return manifest.Text(node, "kind") == capi.ClusterClass.Name }

// noteExtensions points out the external patches of a class whose templates change.
func (c *converter) noteExtensions(class *yaml.Node, report fieldrules.Report) {
	var kind *fieldrules.Kind
	for _, ref := range capi.TemplateRefs(manifest.NewObject(class)) {
		kind = cmp.Or(kind, c.rules.Old(ref.Node))
	}
	for _, patch := range manifest.Items(manifest.Get(class, "spec", "patches")) {
		if key, _ := manifest.Field(patch, "external"); key != nil && kind != nil {
			note := finding.New("the extension of the patch %q will now get %s objects", manifest.Text(patch, "name"), kind.To).
				Then("check that it reads and patches %s at that version", kind.Name)
			note.Rule = onlyNote
			report(key, note)
		}
	}
}

// definition returns the definitions that take the place of one. There are several if its templates need different operations.
func (c *converter) definition(definition *yaml.Node, report fieldrules.Report) (definitions []*yaml.Node) {
	selector, list := manifest.Get(definition, "selector"), manifest.Get(definition, "jsonPatches")
	kind := c.rules.Old(selector)
	if kind == nil || len(manifest.Items(list)) == 0 {
		return []*yaml.Node{definition}
	}
	var parts []classPart
	for _, op := range list.Content {
		for _, part := range c.classParts(kind, classOperation{definition: definition, selector: selector, op: op}, report) {
			switch last := len(parts) - 1; {
			case len(part.operations) == 0:
			case last >= 0 && slices.Equal(parts[last].roles, part.roles):
				parts[last].operations = append(parts[last].operations, part.operations...)
			default:
				parts = append(parts, part)
			}
		}
	}
	if len(parts) == 0 {
		definition.Content = nil
		return []*yaml.Node{definition}
	}
	definitions = []*yaml.Node{definition}
	for range parts[1:] {
		definitions = append(definitions, newDefinition(edit.Detached(selector)))
	}
	for i, part := range parts {
		manifest.Get(definitions[i], "jsonPatches").Content = part.operations
		if part.roles != nil {
			narrow(manifest.Get(definitions[i], "selector", "matchResources"), part.roles)
		}
	}
	return definitions
}

func newDefinition(selector *yaml.Node) *yaml.Node {
	return manifest.Map(manifest.String("selector"), selector, manifest.String("jsonPatches"), manifest.List())
}

// narrow makes a selector's matchResources select only some of its roles.
func narrow(match *yaml.Node, roles []classRole) {
	manifest.DeleteFields(match, func(key, value *yaml.Node) bool {
		own := slice.Filter(roles, func(role classRole) bool { return role.selector == key.Value })
		if names := manifest.Get(value, "names"); names != nil {
			written := names.Content
			names.Content = nil
			for _, role := range own {
				same := slice.Filter(written, func(name *yaml.Node) bool { return name.Value == role.workerClass })
				names.Content = append(names.Content, append(same, manifest.String(role.workerClass))[0])
			}
		}
		return len(own) == 0
	})
}

// dropEmptyPatches removes the definitions that were emptied, and the patches that had no others.
func dropEmptyPatches(class *yaml.Node) {
	drop := func(holder *yaml.Node, key string, isEmpty func(*yaml.Node) bool) (lostAll bool) {
		list := manifest.Get(holder, key)
		if len(manifest.Items(list)) == 0 {
			return false
		}
		list.Content = slices.DeleteFunc(list.Content, isEmpty)
		return len(list.Content) == 0
	}
	spec := manifest.Get(class, "spec")
	if drop(spec, "patches", func(patch *yaml.Node) bool { return drop(patch, "definitions", isEmptyCollection) }) {
		manifest.Delete(spec, "patches")
	}
}
