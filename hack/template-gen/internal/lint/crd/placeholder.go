package crd

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/processor/vars"
)

// placeholder checks a scalar that has variables, and reports whether it has any.
func (w *walker) placeholder(at manifest.Path, node *yaml.Node, s *schema) bool {
	if _, action, opens := strings.Cut(node.Value, "<<"); opens && strings.Contains(action, ">>") {
		return true // which a release fills in
	}
	if !strings.Contains(node.Value, "${") {
		return false
	}
	shape, isParsed := vars.ShapeOf(node.Value)
	if !isParsed {
		return true // which is another rule's finding
	}
	c := s.compiled()
	if filled := vars.DefaultOf(node); filled != nil && !manifest.IsNull(filled) {
		inner := walker{inDefault: true}
		inner.value(at, filled, s)
		for _, problem := range inner.problems {
			problem.Cause, problem.Next = problem.Cause+", when its default applies", "correct the default"
			if problem.WantsQuotes = c.allows("string") && !c.allows(typeOf(plain(filled))); problem.WantsQuotes {
				problem.Next = `put quotes around the default, as in ${NAME:="1"}`
			}
			w.problems = append(w.problems, problem)
		}
		if len(inner.problems) > 0 {
			return true
		}
	}
	switch {
	case c.allows("string"):
		if values := c.enum(); len(values) > 0 && !slices.ContainsFunc(values, shape.Fits) {
			w.add(at, "use "+alternatives(values), "can be no allowed value, whatever is filled in")
		}
	case !vars.IsBare(node):
		w.add(at, "remove the quotes", "is quoted, and so a string, and must be %s", c.typeWords())
	case !c.mayBeOther(shape):
		w.add(at, "leave only the variable", "is a string whatever is filled in, and must be %s", c.typeWords())
	}
	return true
}

var partOfNumber = regexp.MustCompile(`^[-+.0-9e]*$`)

// mayBeOther reports whether a bare scalar can be filled in to something that is no string, and fits.
func (c *compiled) mayBeOther(shape vars.Shape) bool {
	switch {
	case c.allows("integer"), c.allows("number"):
		return partOfNumber.MatchString(strings.TrimSpace(strings.Join(shape, "")))
	case c.allows("boolean"):
		return shape.Fits("true") || shape.Fits("false")
	}
	return shape[0] == "" && shape[len(shape)-1] == ""
}
