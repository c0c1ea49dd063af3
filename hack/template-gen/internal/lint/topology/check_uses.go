package topology

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// checkVariablePath checks a valueFrom.variable.
func (c *Class) checkVariablePath(path part, isConditional bool) {
	steps, isValid := parseVariablePath(path.text())
	switch {
	case strings.HasPrefix(path.text(), builtinName+"."):
		if !slices.Contains(builtinVariables, path.text()) {
			c.reportBuiltin(path.Place, path.text(), Refused)
		}
	case path.text() == builtinName:
		c.checked.add(path.Place, "valueFrom.variable cannot take all of builtin").then("name a part of it, such as builtin.cluster")
	case !isValid:
		c.checked.add(path.Place, "%q is not the path of a variable", path.text()).then("write it like name, name.field or name[0].field")
	default:
		variable, mayExist := c.itemNamed(c.spec.get("variables"), "name", steps[0].key)
		if !mayExist {
			c.reportUndeclared(path.Place, steps[0].key, Refused)
		} else if problem := c.checkFields(path.Place, variable, steps[1:]); problem != nil && isConditional {
			problem.Level = Doubtful
		}
	}
}

// checkTemplateField checks a use such as .a.b in a Go template. Cluster API takes any
// name there, and gives the template no value for it.
func (c *Class) checkTemplateField(text part, use fieldUse) {
	name := use.chain[0]
	if slices.ContainsFunc(use.chain, isMasked) {
		return
	}
	if name == builtinName {
		if !isBuiltinField(use.chain) {
			c.reportBuiltin(lineIn(text, use.line, use.chain[len(use.chain)-1]), strings.Join(use.chain, "."), Mistaken)
		}
		return
	}
	variable, mayExist := c.itemNamed(c.spec.get("variables"), "name", name)
	if !mayExist && !c.discoversVariables() && !use.isRelative {
		c.reportUndeclared(lineIn(text, use.line, name), name, Mistaken)
	}
	var steps []variableStep
	for _, key := range use.chain[1:] {
		steps = append(steps, variableStep{key: key})
	}
	if problem := c.checkFields(lineIn(text, use.line, use.chain[len(use.chain)-1]), variable, steps); problem != nil {
		problem.Level = Doubtful
	}
}

func (c *Class) reportUndeclared(at Place, name string, level Level) {
	c.checked.add(at, "the patch uses the variable %q, which the ClusterClass does not declare", name).as(level).
		suggesting(name, c.spec.get("variables").texts("name")).then("declare it under spec.variables, or correct the name")
}

func (c *Class) reportBuiltin(at Place, name string, level Level) {
	if name == "builtin.cluster.network.ipFamily" && isV1beta1(c.spec.Object) {
		c.checked.add(at, "Cluster API no longer has %s", name).as(Doubtful).then("work it out from builtin.cluster.network.pods")
		return
	}
	c.checked.add(at, "%s is not a builtin variable", name).as(level).suggesting(name, builtinVariables).then("correct the name")
}

// checkFields follows steps through a variable's schema, and reports a field that no value can have.
func (c *Class) checkFields(at Place, variable part, steps []variableStep) *Problem {
	schema, reached := schemaOf(variable), variable.text("name")
	for _, step := range steps {
		properties, below := schema.get("properties"), schemaBelow(schema, step)
		isOpen := schema.text("type") == "" || schema.get("x-kubernetes-preserve-unknown-fields").isSet() ||
			c.has(schema.text("type")+properties.text()+strings.Join(keysOf(properties.node), ""))
		if !below.isSet() && isOpen {
			return nil
		} else if !below.isSet() {
			return c.checked.add(at, "the patch uses the field %q of the variable %s, whose schema has no such field", step.key, reached).
				suggesting(step.key, keysOf(properties.node)).then("add the field to the schema, or correct the name")
		}
		schema, reached = below, reached+"."+step.key
	}
	return nil
}

func keysOf(mapping *yaml.Node) (keys []string) {
	for key := range manifest.Fields(mapping) {
		keys = append(keys, key.Value)
	}
	return keys
}
