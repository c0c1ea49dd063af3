package topology

import (
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/lint/topology/valuetemplate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// checkVariablePath checks a valueFrom.variable.
func (c *Class) checkVariablePath(path located, isConditional bool) {
	steps, isValid := parseVariablePath(path.text())
	switch {
	case strings.HasPrefix(path.text(), builtinName+"."):
		if !slices.Contains(builtinVariables, path.text()) {
			c.reportBuiltin(path.Place, path.text(), c.ownResult.add)
		}
	case path.text() == builtinName:
		c.problemAt(path, "valueFrom.variable cannot take all of builtin").
			Then("name a part of it, such as builtin.cluster")
	case !isValid:
		c.problemAt(path, "%q is not the path of a variable", path.text()).
			Then("write it like name, name.field or name[0].field")
	default:
		variable, mayExist := c.itemNamed(c.spec.get("variables"), "name", steps[0].key)
		if !mayExist {
			c.reportUndeclared(path.Place, steps[0].key, c.ownResult.add)
			return
		}
		problem := c.checkFields(path.Place, variable, steps[1:])
		if problem != nil && isConditional {
			problem.AsWarning()
		}
	}
}

// checkTemplateField checks a use such as .a.b in a Go template. Cluster API accepts
// any name there, but one that it does not know never has a value.
func (c *Class) checkTemplateField(text located, use valuetemplate.Use) {
	name := use.Chain[0]
	atLastField := lineIn(text, use.Line, use.Chain[len(use.Chain)-1])
	if use.IsMasked() {
		return
	}
	if name == builtinName {
		if !isBuiltinField(use.Chain) {
			c.reportBuiltin(atLastField, strings.Join(use.Chain, "."), c.ownResult.addAccepted)
		}
		return
	}
	variable, mayExist := c.itemNamed(c.spec.get("variables"), "name", name)
	if !mayExist && !c.DiscoversVariables() && !use.IsRelative {
		c.reportUndeclared(lineIn(text, use.Line, name), name, c.ownResult.addAccepted)
	}
	steps := slice.Map(use.Chain[1:], func(key string) variableStep { return variableStep{key: key} })
	if problem := c.checkFields(atLastField, variable, steps); problem != nil {
		problem.AsWarning()
	}
}

func (c *Class) reportUndeclared(at Place, name string, add addFunc) {
	found := add(at, "the patch uses the variable %q, which the ClusterClass does not declare", name).
		Then("declare it under spec.variables, or correct the name")
	suggest(found, name, c.spec.get("variables").texts("name"))
}

func (c *Class) reportBuiltin(at Place, name string, add addFunc) {
	if name == "builtin.cluster.network.ipFamily" && c.spec.apiVersion().HasIPFamily {
		c.ownResult.add(at, "Cluster API no longer has %s", name).AsWarning().
			Then("derive it from builtin.cluster.network.pods")
		return
	}
	suggest(add(at, "%s is not a builtin variable", name).Then("correct the name"), name, builtinVariables)
}

// checkFields follows steps through a variable's schema, and reports a field that no value can have.
func (c *Class) checkFields(at Place, variable located, steps []variableStep) *finding.Finding {
	schema, reached := schemaOf(variable), variable.text("name")
	for _, step := range steps {
		properties, child := schema.get("properties"), schemaBelow(schema, step)
		isOpen := schema.text("type") == "" || schema.get("x-kubernetes-preserve-unknown-fields").isSet() ||
			c.hasPlaceholder(schema.text("type")) || c.hasUnknownKey(properties.node)
		if !child.isSet() && isOpen {
			return nil
		}
		if !child.isSet() {
			const cause = "the patch uses the field %q of the variable %s, whose schema has no such field"
			found := c.ownResult.add(at, cause, step.key, reached).
				Then("add the field to the schema, or correct the name")
			suggest(found, step.key, keysOf(properties.node))
			return found
		}
		schema, reached = child, reached+"."+step.key
	}
	return nil
}
