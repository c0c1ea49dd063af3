package crd

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// walker does to one object what the API server does, in its order: it finds
// unknown fields, prunes nulls and applies defaults, and then validates.
type walker struct {
	dropsStatus bool
	problems    []Problem
	unknowns    int // the placeholders met so far
	inDefault   bool
}

// value checks a node, and returns it as the validator sees it.
func (w *walker) value(at manifest.Path, node *yaml.Node, s *schema) any {
	if s == nil {
		manifest.Walk(node, func(_ manifest.Path, part *yaml.Node) {
			if strings.Contains(part.Value, "${") {
				w.unknowns++
			}
		})
		return plain(node)
	}
	c, unknowns := s.compiled(), w.unknowns
	var value any
	switch {
	case node.Kind == yaml.MappingNode && c.allows("object"):
		value = w.fields(at, node, c)
	case node.Kind == yaml.SequenceNode && c.allows("array"):
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = w.value(at.Index(i), item, c.items)
		}
		value = items
	case node.Kind == yaml.ScalarNode && !w.inDefault && w.placeholder(at, node, s):
		w.unknowns++
		return node.Value
	default:
		value = plain(node)
	}
	validator := c.whole
	if w.unknowns > unknowns {
		validator = c.partial
	}
	w.report(at, node, c, value, validator.Validate(value).Errors)
	return value
}

func (c *compiled) allows(kind string) bool {
	return len(c.rules.Type) == 0 || c.rules.Type.Contains(kind)
}

func (w *walker) fields(at manifest.Path, node *yaml.Node, c *compiled) map[string]any {
	fields := map[string]any{}
	for key, value := range manifest.Fields(node) {
		name := key.Value
		field, known := c.field(name, len(at) == 0)
		switch {
		case len(at) == 0 && name == "status" && w.dropsStatus:
			fields[name] = plain(value)
		case manifest.IsNull(value) && (field == nil || !field.compiled().keepsNull):
		case known:
			fields[name] = w.value(at.Key(name), value, field)
		case strings.Contains(name, "${"): // it may be any of the fields
			w.unknowns++
			for _, required := range c.rules.Required {
				fields[required] = name
			}
			fields[name] = plain(value)
		default:
			fields[name] = plain(value)
			if meant := w.unknownField(at.Key(name), c); meant != "" && fields[meant] == nil {
				fields[meant] = fields[name] // one typo is one problem, not a missing field as well
				delete(fields, name)
				w.unknowns++
			}
		}
	}
	for name, value := range c.defaults {
		if _, given := fields[name]; !given {
			fields[name] = plain(value)
		}
	}
	return fields
}

func (c *compiled) field(name string, isRoot bool) (field *schema, known bool) {
	if field := objectFields()[name]; field != nil && (isRoot || c.isObject) {
		return field, true
	}
	if field, known := c.fields[name]; known {
		return field, true
	}
	return c.others, c.others != nil || c.isOpen
}

// unknownField reports a field, and returns the one that it is a typo of, if any.
func (w *walker) unknownField(at manifest.Path, c *compiled) (meant string) {
	name := at[len(at)-1]
	problem := Problem{Path: slices.Clone(at), Cause: "is not a known field", Next: "check its indentation, or remove it"}
	if nearest := finding.Nearest(name, c.names); nearest != "" && finding.Distance(name, nearest) <= 1+len(nearest)/4 {
		meant, problem.Next = nearest, fmt.Sprintf("write %s, or remove it", nearest)
	}
	w.problems = append(w.problems, problem)
	return meant
}
