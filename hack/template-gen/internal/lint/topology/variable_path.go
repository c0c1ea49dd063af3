package topology

import (
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
)

// variableStep is a key or an index in a valueFrom.variable, such as disks[0].size.
type variableStep struct {
	key     string
	isIndex bool
}

func isNumber(text string) bool {
	number, err := strconv.Atoi(text)
	return err == nil && number >= 0
}

func parseVariablePath(path string) (steps []variableStep, isValid bool) {
	for segment := range strings.SplitSeq(path, ".") {
		key, rest, opens := strings.Cut(segment, "[")
		index, _, closes := strings.Cut(rest, "]")
		if key == "" || strings.Contains(key, "]") || opens && (!closes || !isNumber(index)) {
			return nil, false
		}
		steps = append(steps, variableStep{key: key})
		if opens {
			steps = append(steps, variableStep{index, true})
		}
	}
	return steps, true
}

// declaredType is the type that the class's schemas give a valueFrom.variable, or "" if they give none.
func (c *Class) declaredType(path string) string {
	steps, isValid := parseVariablePath(path)
	if !isValid {
		return ""
	}
	variable, _ := c.itemNamed(c.spec.get("variables"), "name", steps[0].key)
	schema := schemaOf(variable)
	for _, step := range steps[1:] {
		schema = schemaBelow(schema, step)
	}
	return schema.text("type")
}

// schemaBelow returns the schema of a field or an item. It is absent if there is none.
func schemaBelow(schema located, step variableStep) located {
	if step.isIndex || schema.text("type") == "array" && isNumber(step.key) {
		return schema.get("items")
	}
	if property := schema.get("properties", step.key); property.isSet() {
		return property
	}
	return schema.get("additionalProperties")
}

// valueAt returns the value of a valueFrom.variable, or nil if it has none.
func (p *placeholders) valueAt(variables *yaml.Node, path string) *yaml.Node {
	steps, isValid := parseVariablePath(path)
	if !isValid {
		return nil
	}
	value := variables
	for _, step := range steps {
		switch {
		case p.isUnknown(value):
			return p.unknown()
		case value == nil, step.isIndex && value.Kind != yaml.SequenceNode:
			return nil
		}
		next := manifest.Path{step.key}.In(value)
		if next == nil && p.hasUnknownKey(value) {
			return p.unknown()
		}
		value = next
	}
	return value
}
