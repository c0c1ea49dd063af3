package convert

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file is about operations of a ClusterClass that write an empty value for some values
// of their variables. The old version took that, and the new one refuses it.

// emptyValue says what to do about such an operation.
type emptyValue struct {
	variable string // if set, the operation needs to run only when this is not empty
	field    string // that is left empty
}

// learnEmptyValues needs the states of the class's operations.
func (c *converter) learnEmptyValues(class *yaml.Node) {
	declared := manifest.Items(manifest.Get(class, "spec", "variables"))
	var operations []classOperation
	for _, patch := range manifest.Items(manifest.Get(class, "spec", "patches")) {
		operations = append(operations, operationsOf(patch)...)
	}
	for i, each := range operations {
		if c.rules.Old(each.selector) == nil || manifest.Get(each.op, "valueFrom") == nil {
			continue
		}
		isNeeded, isFilled := each.usedBy(operations[i+1:])
		variables := variablesOf(each.op, declared)
		for _, values := range valuesToTry(variables, declared) {
			found, canSkip := c.emptyValueOf(each, values)
			if found.field == "" || canSkip && isFilled || c.isDisabledBy(each.patch, variables, values) {
				continue
			}
			if canSkip && !isNeeded && len(variables) == 1 && isFalse(valueAt(values, variables[0])) {
				found.variable = variables[0]
			}
			c.emptyValues[c.keyOf(each)] = found
		}
	}
}

// usedBy reports whether later operations need this one to run before them, and whether one always adds to its value.
func (o classOperation) usedBy(later []classOperation) (isNeeded, isFilled bool) {
	path := ops.PathOf(o.op, "path")
	for _, other := range later {
		if manifest.Text(other.selector, "kind") != manifest.Text(o.selector, "kind") {
			continue
		}
		otherPath := ops.PathOf(other.op, "path")
		isBelow := len(otherPath) > len(path) && startsWith(otherPath, path)
		isNeeded = isNeeded || isBelow || other.patch == o.patch && overlaps(path, []manifest.Path{otherPath})
		alwaysRuns := other.patch == o.patch || conditionOf(other.patch) == condition{}
		isFilled = isFilled || isBelow && alwaysRuns && manifest.Equal(other.selector, o.selector)
	}
	return isNeeded, isFilled
}

// emptyValueOf finds an empty value that an operation writes and that the rules would remove.
// It also reports whether leaving the operation out would give the same.
func (c *converter) emptyValueOf(operation classOperation, variables *yaml.Node) (found emptyValue, canSkip bool) {
	kind, path := c.rules.Old(operation.selector), ops.PathOf(operation.op, "path")
	var value *yaml.Node
	if text := manifest.Text(operation.op, "valueFrom", "template"); text != "" {
		value = c.runTemplate(text, variables)
	} else if given := valueAt(variables, manifest.Text(operation.op, "valueFrom", "variable")); !manifest.IsNull(given) {
		value = given
	}
	// The API server drops a field that is null, but not the item of a list that it has become.
	if value == nil || len(path) == 0 || buildsOldShape(kind, operation.op) || manifest.IsNull(value) && kind.Follow(path).Item == "" {
		return found, false
	}
	op := ops.New("add", path, value)
	canSkip = isBlank(value)
	for _, state := range c.statesOf(kind, operation) {
		patched := ops.Apply(state.stored, op)
		if patched == nil {
			continue
		}
		found.field = cmp.Or(found.field, c.omittedField(patched, path))
		canSkip = canSkip && len(ops.Diff(c.rules, c.converted(state.template, ignore), c.converted(patched, ignore))) == 0
	}
	return found, canSkip
}

// omittedField names an empty field, at or below a path, that the rules remove from a template.
func (c *converter) omittedField(template *yaml.Node, path manifest.Path) (name string) {
	template = edit.Copy(template)
	if last := path[:len(path)-1]; path[len(path)-1] == "-" {
		path = last.Index(len(manifest.Items(last.In(template))) - 1)
	}
	value := path.In(template)
	if value == nil {
		return ""
	}
	var blanks []*yaml.Node
	names := map[*yaml.Node]string{}
	manifest.Walk(value, func(below manifest.Path, node *yaml.Node) {
		if isBlank(node) && (node == value || !manifest.IsNull(node)) {
			blanks, names[node] = append(blanks, node), slices.Concat(path, below)[len(path)+len(below)-1]
		}
	})
	c.document(template, ignore)
	manifest.Walk(template, func(_ manifest.Path, node *yaml.Node) { delete(names, node) })
	for _, node := range blanks {
		name = cmp.Or(names[node], name) // the innermost
	}
	return name
}

// isBlank is true of null, "" and [], and of a map of such values.
func isBlank(node *yaml.Node) bool {
	for _, value := range manifest.Fields(node) {
		if !isBlank(value) {
			return false
		}
	}
	return manifest.IsNull(node) || node.Value == "" && len(manifest.Items(node)) == 0
}

// skipEmptyValues puts each operation that can be left out for an empty variable into a patch that tests the variable.
func (c *converter) skipEmptyValues(class *yaml.Node) {
	list := manifest.Get(class, "spec", "patches")
	for _, patch := range slices.Clone(manifest.Items(list)) {
		operations := operationsOf(patch)
		variableOf := func(each classOperation) string { return c.emptyValues[c.keyOf(each)].variable }
		var variables []string
		for _, each := range operations {
			if !slices.Contains(variables, variableOf(each)) {
				variables = append(variables, variableOf(each))
			}
		}
		if len(variables) == 1 && variables[0] != "" {
			enableIfSet(patch, variables[0])
			continue
		}
		position := slices.Index(list.Content, patch)
		for _, variable := range slice.Filter(variables, func(name string) bool { return name != "" }) {
			own := patchOf(slice.Filter(operations, func(each classOperation) bool { return variableOf(each) == variable }))
			name := manifest.Text(patch, "name") + "-" + strings.ReplaceAll(variable, ".", "-")
			edit.SetText(own, "name", freeName(list, name))
			manifest.Set(own, "enabledIf", manifest.String(manifest.Text(patch, "enabledIf")))
			enableIfSet(own, variable)
			position++
			list.Content = slices.Insert(list.Content, position, own)
		}
	}
}

// patchOf moves operations out of their definitions, into a new patch that has no name yet.
func patchOf(operations []classOperation) *yaml.Node {
	definitions := manifest.List()
	for i, each := range operations {
		if i == 0 || each.definition != operations[i-1].definition {
			definitions.Content = append(definitions.Content, newDefinition(edit.Detached(each.selector)))
		}
		to := manifest.Get(definitions.Content[len(definitions.Content)-1], "jsonPatches")
		to.Content = append(to.Content, each.op)
		from := manifest.Get(each.definition, "jsonPatches")
		from.Content = slice.Filter(from.Content, func(op *yaml.Node) bool { return op != each.op })
		if len(from.Content) == 0 {
			each.definition.Content = nil // for dropEmptyPatches
		}
	}
	patch := manifest.Map()
	manifest.Set(patch, "name", manifest.Null())
	manifest.Set(patch, "enabledIf", manifest.Null())
	manifest.Set(patch, "definitions", definitions)
	return patch
}

func freeName(patches *yaml.Node, name string) string {
	for ops.IndexOf(patches.Content, "name", name) >= 0 {
		name += "-set"
	}
	return name
}

func enableIfSet(patch *yaml.Node, variable string) {
	text := "{{ if ." + variable + " }}" + cmp.Or(strings.TrimSpace(manifest.Text(patch, "enabledIf")), "true") + "{{ end }}"
	if manifest.Get(patch, "enabledIf") == nil {
		patch.Content = slices.Insert(patch.Content, manifest.Index(patch, "definitions"), manifest.String("enabledIf"), manifest.Null())
	}
	edit.SetText(patch, "enabledIf", text)
}
