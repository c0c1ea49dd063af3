package convert

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
)

// operationKey identifies an operation of a ClusterClass, in a source and in an output alike.
func operationKey(selector, op *yaml.Node) manifest.Fingerprint {
	parts := manifest.List(selector, cmp.Or(manifest.Get(op, "value"), manifest.Null()))
	for _, field := range []manifest.Path{{"op"}, {"path"}, {"valueFrom", "template"}, {"valueFrom", "variable"}} {
		parts.Content = append(parts.Content, manifest.String(strings.TrimSpace(manifest.Text(op, field...))))
	}
	return manifest.FingerprintOf(parts)
}

// learnClasses notes what the templates look like when each operation of an output's
// classes reaches them: with all earlier patches, and with only those that always apply.
// A template that the output does not have is looked for among the objects of all outputs.
func (c *converter) learnClasses(objects, all []*yaml.Node) {
	isHere := func(object *yaml.Node) bool {
		return slices.ContainsFunc(objects, func(own *yaml.Node) bool {
			return manifest.Text(own, "kind") == manifest.Text(object, "kind") && manifest.Text(own, "metadata", "name") == manifest.Text(object, "metadata", "name")
		})
	}
	for _, class := range objects {
		if !isClass(class) {
			continue
		}
		for _, template := range slices.Concat(objects, slices.DeleteFunc(slices.Clone(all), isHere)) {
			if c.rules.Old(template) != nil {
				steps := stepsFor(class, template)
				c.followPatches(steps, template, true)
				c.followPatches(steps, template, false)
			}
		}
	}
}

// classStep is one operation of a class, as it applies to one template.
type classStep struct {
	op       *yaml.Node
	key      manifest.Fingerprint
	patch    *yaml.Node
	optional bool

	followsExternal bool // an external patch runs before it, and may have added anything
}

func stepsFor(class, template *yaml.Node) (steps []classStep) {
	external := false
	for _, patch := range manifest.Items(manifest.Get(class, "spec", "patches")) {
		external = external || manifest.Get(patch, "external") != nil
		for _, definition := range manifest.Items(manifest.Get(patch, "definitions")) {
			selector := manifest.Get(definition, "selector")
			for _, op := range manifest.Items(manifest.Get(definition, "jsonPatches")) {
				if selects(class, selector, template) {
					steps = append(steps, classStep{op, operationKey(selector, op), patch, manifest.Text(patch, "enabledIf") != "", external})
				}
			}
		}
	}
	return steps
}

func (c *converter) followPatches(steps []classStep, template *yaml.Node, withOptional bool) {
	state := edit.Detached(template)
	patched := state
	for i, step := range steps {
		if i > 0 && step.patch != steps[i-1].patch {
			patched = state
		}
		facts := c.classFacts[step.key]
		facts.noteFilling(step, steps[i+1:])
		// The old webhooks stored many absent maps as {}, and classes rely on that.
		if parent := ops.MissingParent(patched, step.op); !step.followsExternal && manifest.IsMap(manifest.Get(parent, "value")) {
			patched = cmp.Or(edit.Detached(ops.Apply(patched, parent)), patched)
		}
		if next := ops.Apply(patched, facts.plain(step.op)); next != nil {
			if !slices.ContainsFunc(facts.templates, func(known *yaml.Node) bool { return manifest.Equal(known, patched) }) {
				facts.templates = append(facts.templates, patched)
			}
			patched = edit.Detached(next)
			manifest.Walk(patched, func(_ manifest.Path, node *yaml.Node) { // so that it differs from the next computed value
				if node.Value == computed {
					node.Value = unknown
				}
			})
		}
		c.classFacts[step.key] = facts
		if withOptional || !step.optional {
			state = patched
		}
	}
}

// classFacts is what the outputs tell about one operation of a ClusterClass.
type classFacts struct {
	templates []*yaml.Node // as they are when it is applied

	makesRoom    bool // it adds an empty list or map, which later operations add to
	mayStayEmpty bool // all of those are optional
}

func (f *classFacts) noteFilling(step classStep, later []classStep) {
	filled, always := false, false
	for _, other := range later {
		if fills(other.op, step.op) {
			filled, always = true, always || !other.optional || other.patch == step.patch
		}
	}
	f.makesRoom, f.mayStayEmpty = f.makesRoom || filled, f.mayStayEmpty || filled && !always
}

// plain returns an operation as a plain JSON patch has it. An empty value that makes
// room gets a filler, so that the rules do not remove it.
func (f classFacts) plain(op *yaml.Node) *yaml.Node {
	op = edit.Copy(op)
	if key, from := manifest.Field(op, "valueFrom"); key != nil {
		key.Value = "value"
		*from = *edit.InPlaceOf(from, computed)
	} else if value := manifest.Get(op, "value"); f.makesRoom && manifest.IsList(value) && len(value.Content) == 0 {
		value.Content = []*yaml.Node{manifest.String(unknown)}
	} else if f.makesRoom && manifest.IsMap(value) && len(value.Content) == 0 {
		edit.SetText(value, unknown, unknown)
	}
	return op
}

func isClass(node *yaml.Node) bool { return manifest.Text(node, "kind") == capi.ClusterClass.Name }

// selects reports whether a patch's selector matches a template of a class.
func selects(class, selector, template *yaml.Node) bool {
	id := manifest.NewObject(template).ID
	return slices.ContainsFunc(capi.TemplateRefs(manifest.NewObject(class)), func(ref capi.TemplateRef) bool {
		return ref.Target().Kind == id.Kind && ref.Target().Name == id.Name && capi.Matcher{}.Selects(selector, ref) == placeholder.Yes
	})
}

// standInTemplate is for an operation whose template is in no output. It has what the
// operation needs to succeed, and none of it is empty.
func standInTemplate(kind *fieldrules.Kind, op *yaml.Node) *yaml.Node {
	path, value := ops.PathOf(op, "path"), manifest.String(unknown)
	for i, element := range slices.Backward(path) {
		if element == "-" || element == "0" {
			value = manifest.List(value)
			continue
		}
		holder := manifest.Map(manifest.String(unknown), manifest.String(unknown))
		if i < len(path)-1 || manifest.Text(op, "op") != "add" {
			manifest.Set(holder, element, value)
		}
		value = holder
	}
	edit.SetText(value, "apiVersion", kind.OldAPIVersion())
	edit.SetText(value, "kind", kind.Name)
	return value
}
