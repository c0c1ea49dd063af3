package classpatch

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// This file is about operations of a ClusterClass that write an empty value for some values
// of their variables. The old version took that, and the new one refuses it.

// skipEmptyValues notes the fields that operations can leave empty. An operation that changes
// nothing while its one variable is empty is to run only if that is set.
func (c *Converter) skipEmptyValues(class *builtClass) rearrangements {
	found, declared, operations := rearrangements{}, declaredBy(class.node), allOperations(class.node)
	for i, o := range operations {
		if c.Rules.Old(o.selector) == nil || manifest.Get(o.op, "valueFrom") == nil {
			continue
		}
		isNeeded, isFilled := o.usedBy(class.node, operations[i+1:])
		variables := variablesOf(o.op, declared)
		for _, values := range valuesToTry(variables, declared) {
			field, canSkip := c.emptyFieldOf(o, values)
			if field == "" || canSkip && isFilled || c.isDisabledBy(o.patch, variables, values) {
				continue
			}
			c.emptyFields[c.keyOf(o)] = field
			if canSkip && !isNeeded && len(variables) == 1 && isFalse(valueAt(values, variables[0])) {
				isSet := guard{expression: "." + variables[0], suffix: strings.ReplaceAll(variables[0], ".", "-")}
				found[c.keyOf(o)] = rearrangement{guards: []guard{isSet}}
			} else {
				delete(found, c.keyOf(o))
			}
		}
	}
	return found
}

// usedBy reports whether later operations need this one to run before them, and whether one always adds to its value.
func (o operation) usedBy(class *yaml.Node, later []operation) (isNeeded, isFilled bool) {
	for _, other := range later {
		if manifest.Text(other.selector, "kind") != manifest.Text(o.selector, "kind") {
			continue
		}
		isBelow := other.isBelow(o.path())
		isNeeded = isNeeded || isBelow || other.patch == o.patch && other.overlaps(o)
		if isBelow && manifest.Equal(other.selector, o.selector) {
			isFilled = isFilled || conditionOf(class, o.patch).implies(conditionOf(class, other.patch))
		}
	}
	return isNeeded, isFilled
}

// emptyFieldOf finds an empty value that an operation writes and that the rules would remove.
// It also reports whether leaving the operation out would give the same.
func (c *Converter) emptyFieldOf(o operation, variables *yaml.Node) (field string, canSkip bool) {
	kind, path := c.Rules.Old(o.selector), o.path()
	var value *yaml.Node
	if text := manifest.Text(o.op, "valueFrom", "template"); text != "" {
		value = c.runTemplate(text, variables)
	} else if given := valueAt(variables, manifest.Text(o.op, "valueFrom", "variable")); !manifest.IsNull(given) {
		value = given
	}
	if value == nil || len(path) == 0 || c.buildsOldShape(kind, o) {
		return "", false
	}
	op := ops.New("add", path, value)
	canSkip = isBlank(value)
	for _, state := range c.statesOf(kind, o) {
		patched := ops.Apply(state.stored, op)
		if patched == nil {
			continue
		}
		field = cmp.Or(field, c.omittedField(kind, patched, path))
		canSkip = canSkip && c.meanTheSame(state.template, patched)
	}
	return field, canSkip
}

// meanTheSame reports whether two old templates are equal once they are converted.
func (c *Converter) meanTheSame(a, b *yaml.Node) bool {
	return len(ops.Diff(c.Rules, c.Converted(a), c.Converted(b))) == 0
}

// omittedField names an empty field, at or below a path, that the rules remove from a template.
func (c *Converter) omittedField(kind *fieldrules.Kind, template *yaml.Node, path manifest.Path) (name string) {
	template = edit.Copy(template)
	path = withIndex(template, path)
	value := path.In(template)
	if value == nil {
		return ""
	}
	var blanks []*yaml.Node
	names := map[*yaml.Node]string{}
	manifest.Walk(value, func(below manifest.Path, node *yaml.Node) {
		at := slices.Concat(path, below)
		// The API server drops a field that is null, but not the item of a list that it has become.
		if isBlank(node) && (!manifest.IsNull(node) || kind.Follow(at).Item != "") {
			blanks = append(blanks, node)
			names[node] = at[len(at)-1]
		}
	})
	c.Object(template, fieldrules.Ignore)
	manifest.Walk(template, func(_ manifest.Path, node *yaml.Node) { delete(names, node) })
	for _, node := range blanks {
		name = cmp.Or(names[node], name) // the innermost
	}
	return name
}

// isBlank is true of null, "" and [], and of a map of such values.
func isBlank(node *yaml.Node) bool { return fieldrules.HoldsOnly(node, fieldrules.IsEmpty) }
