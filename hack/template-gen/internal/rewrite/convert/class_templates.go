package convert

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// operationKey identifies an operation of a ClusterClass, in a source and in an output alike.
func operationKey(selector, op *yaml.Node) manifest.Fingerprint {
	return manifest.FingerprintOf(edit.List(selector, manifest.String(manifest.Text(op, "op")), manifest.String(manifest.Text(op, "path")),
		manifest.String(strings.TrimSpace(manifest.Text(op, "valueFrom", "template"))), manifest.String(manifest.Text(op, "valueFrom", "variable"))))
}

// learnClasses notes what the templates look like when each operation of an output's
// classes reaches them: with all earlier patches, and with only those that always apply.
func (c *converter) learnClasses(objects []*yaml.Node) {
	for _, class := range objects {
		for _, template := range objects {
			if manifest.Text(class, "kind") == "ClusterClass" && c.rules.Old(template) != nil {
				c.followPatches(class, template, true)
				c.followPatches(class, template, false)
			}
		}
	}
}

func (c *converter) followPatches(class, template *yaml.Node, withOptional bool) {
	state := edit.Detached(template)
	for _, patch := range manifest.Items(manifest.Get(class, "spec", "patches")) {
		patched := state
		for _, definition := range manifest.Items(manifest.Get(patch, "definitions")) {
			selector := manifest.Get(definition, "selector")
			if !selects(class, selector, template) {
				continue
			}
			for _, op := range manifest.Items(manifest.Get(definition, "jsonPatches")) {
				next, key := ops.Apply(patched, withComputedValue(op)), operationKey(selector, op)
				if next == nil {
					continue
				}
				if !slices.ContainsFunc(c.templates[key], func(known *yaml.Node) bool { return manifest.Equal(known, patched) }) {
					c.templates[key] = append(c.templates[key], patched)
				}
				patched = edit.Detached(next)
				manifest.Walk(patched, func(_ manifest.Path, node *yaml.Node) { // so that it differs from the next computed value
					if node.Value == computed {
						node.Value = unknown
					}
				})
			}
		}
		if withOptional || manifest.Text(patch, "enabledIf") == "" {
			state = patched
		}
	}
}

// selects reports whether a patch's selector matches a template of a class.
func selects(class, selector, template *yaml.Node) bool {
	if manifest.Text(selector, "kind") != manifest.Text(template, "kind") || manifest.Text(selector, "apiVersion") != manifest.Text(template, "apiVersion") {
		return false
	}
	var parts []*yaml.Node
	match := manifest.Get(selector, "matchResources")
	for flag, field := range map[string]string{"controlPlane": "controlPlane", "infrastructureCluster": "infrastructure"} {
		if manifest.Text(match, flag) == "true" {
			parts = append(parts, manifest.Get(class, "spec", field))
		}
	}
	for _, workers := range []string{"machineDeployment", "machinePool"} {
		for _, worker := range manifest.Items(manifest.Get(class, "spec", "workers", workers+"s")) {
			if slices.ContainsFunc(manifest.Items(manifest.Get(match, workers+"Class", "names")), func(name *yaml.Node) bool {
				return matchesClassName(name.Value, manifest.Text(worker, "class"))
			}) {
				parts = append(parts, worker)
			}
		}
	}
	found := false
	manifest.Walk(edit.List(slices.DeleteFunc(parts, manifest.IsNull)...), func(_ manifest.Path, ref *yaml.Node) {
		found = found || manifest.Text(ref, "kind") == manifest.Text(template, "kind") && manifest.Text(ref, "name") == manifest.Text(template, "metadata", "name")
	})
	return found
}

// matchesClassName allows a * at either end of the pattern, as Cluster API does.
func matchesClassName(pattern, name string) bool {
	suffix, anyStart := strings.CutPrefix(pattern, "*")
	prefix, anyEnd := strings.CutSuffix(pattern, "*")
	return pattern == name || anyStart && strings.HasSuffix(name, suffix) || anyEnd && strings.HasPrefix(name, prefix)
}

// standInTemplate is for an operation whose template is in no output. It has what the
// operation needs to succeed, and none of it is empty.
func standInTemplate(kind *rules.Kind, op *yaml.Node) *yaml.Node {
	path, value := ops.PathOf(op, "path"), manifest.String(unknown)
	for i, element := range slices.Backward(path) {
		if element == "-" || element == "0" {
			value = edit.List(value)
			continue
		}
		holder := edit.Map(manifest.String(unknown), manifest.String(unknown))
		if i < len(path)-1 || manifest.Text(op, "op") != "add" {
			edit.Set(holder, element, value)
		}
		value = holder
	}
	edit.SetText(value, "apiVersion", kind.OldAPIVersion())
	edit.SetText(value, "kind", kind.Name)
	return value
}
