package classpatch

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
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// step is one operation of a class, as it applies in one role.
type step struct {
	operation
	plain     *yaml.Node
	key       operationKey
	newPath   manifest.Path
	condition condition

	followsExternal         bool // an external patch runs before it, and may have added anything
	isEmpty                 bool // it writes a value that the new version omits
	makesRoom, mayStayEmpty bool // as in templateState

	results map[*yaml.Node]*yaml.Node // of after
}

func (c *Converter) stepsFor(kind *fieldrules.Kind, class *yaml.Node, ref capi.TemplateRef) (steps []step) {
	external := false
	for _, patch := range patchesOf(class) {
		external = external || generatesPatches(manifest.Get(patch, "external"))
		for _, each := range operationsOf(patch) {
			if (capi.Matcher{Open: placeholder.Unfilled}).Selects(each.selector, ref) == placeholder.No {
				continue
			}
			steps = append(steps, step{
				operation: each, key: c.keyOf(each), newPath: kind.Follow(each.path()).Path,
				condition: conditionOf(class, patch), followsExternal: external, results: map[*yaml.Node]*yaml.Node{},
			})
		}
	}
	for i := range slices.Backward(steps) {
		steps[i].isEmpty = c.writesEmpty(kind, steps[i].operation)
		steps[i].noteFilling(steps[i+1:])
		steps[i].plain = c.plainOperation(kind, steps[i].operation, steps[i].makesRoom)
	}
	return steps
}

func (c *Converter) writesEmpty(kind *fieldrules.Kind, o operation) bool {
	value := manifest.Get(o.op, "value")
	if value == nil || !isBlank(value) || len(o.path()) == 0 {
		return false
	}
	template := ops.Apply(standInTemplate(kind, o), o.op)
	return template != nil && (manifest.IsNull(value) || c.omittedField(kind, template, o.path()) != "")
}

// generatesPatches is false for an extension that only validates, or only declares variables.
func generatesPatches(external *yaml.Node) bool {
	for key := range manifest.Fields(external) {
		if strings.HasPrefix(key.Value, "generate") {
			return true
		}
	}
	return false
}

// noteFilling decides whether a step that adds an empty value must stay. It need not if the steps
// that change the value all have one other condition: the first of them can create it.
func (s *step) noteFilling(later []step) {
	filled := whenFilled(s.path(), later)
	if !s.isEmpty || !ops.IsEmptyCollection(manifest.Get(s.op, "value")) || !filled.canHold() {
		return
	}
	isAlwaysFilled := s.condition.implies(filled)
	conditionsDiffer := slices.ContainsFunc(later, func(other step) bool {
		return other.overlaps(s.operation) && !filled.implies(other.condition)
	})
	s.makesRoom = isAlwaysFilled || conditionsDiffer
	s.mayStayEmpty = s.makesRoom && !isAlwaysFilled
}

// whenFilled returns the condition under which one of the steps adds to the list or map at a path.
func whenFilled(path manifest.Path, steps []step) condition {
	filling := slice.Filter(steps, func(s step) bool { return s.isBelow(path) && !s.removes() })
	return or(slice.Map(filling, func(s step) condition { return s.condition })...)
}

// removes reports whether a step leaves nothing at its path in the new version.
func (s step) removes() bool { return s.verb() == "remove" || s.isEmpty && !s.makesRoom }

// openComputed assumes that a value which an earlier step has computed has what this step needs.
func (s step) openComputed(template *yaml.Node) *yaml.Node {
	path := s.path()
	for n := range path {
		if value := path[:n].In(template); value != nil && value.Value == unknown {
			return ops.Apply(template, ops.New("replace", path[:n], standInValue(path[n:], s.verb())))
		}
	}
	return template
}

// asStored adds the maps that the step needs as parents. The old CRDs and webhooks added many, and classes rely on
// that.
func (s step) asStored(template *yaml.Node) *yaml.Node {
	parent := ops.MissingParent(template, ops.New("add", s.path(), nil))
	if s.followsExternal || s.verb() == "remove" || !manifest.IsMap(manifest.Get(parent, "value")) {
		return template
	}
	return cmp.Or(ops.Apply(template, parent), template)
}

// after returns a template with the step applied, or as it was if that fails.
// Many combinations start alike, so it keeps its results.
func (s step) after(template *yaml.Node) *yaml.Node {
	if s.results[template] == nil {
		patched := ops.Apply(s.asStored(s.openComputed(template)), s.plain)
		result := cmp.Or(edit.Detached(patched), template)
		for node := range manifest.Nodes(result) {
			if isComputed(node) {
				node.Value = unknown // so that it differs from the next computed value
			}
		}
		s.results[template] = result
	}
	return s.results[template]
}

// plainOperation returns an operation as a plain JSON patch has it. An empty value that makes
// room gets a filler, so that the rules do not remove it.
func (c *Converter) plainOperation(kind *fieldrules.Kind, o operation, makesRoom bool) *yaml.Node {
	op := edit.Copy(o.op)
	value := manifest.Get(op, "value")
	key, from := manifest.Field(op, "valueFrom")
	switch {
	case key != nil:
		sketch, _ := c.sketchOf(kind, o)
		key.Value = "value"
		*from = *cmp.Or(sketch, edit.InPlaceOf(from, computed))
	case makesRoom && manifest.IsList(value):
		value.Content = []*yaml.Node{manifest.String(unknown)}
	case makesRoom:
		edit.SetText(value, unknown, unknown)
	}
	return op
}

// standInTemplate is for an operation whose template is not known.
func standInTemplate(kind *fieldrules.Kind, o operation) *yaml.Node {
	template := standInValue(o.path(), o.verb())
	edit.SetText(template, "apiVersion", kind.OldAPIVersion())
	edit.SetText(template, "kind", kind.Name)
	return template
}

// standInValue has what an operation on a path needs to succeed, and none of it is empty.
func standInValue(path manifest.Path, verb string) *yaml.Node {
	value := manifest.String(unknown)
	for i, element := range slices.Backward(path) {
		if isListEnd(element) {
			value = manifest.List(value)
			continue
		}
		holder := edit.Strings(unknown, unknown)
		if i < len(path)-1 || verb != "add" {
			manifest.Set(holder, element, value)
		}
		value = holder
	}
	return value
}

func isListEnd(element string) bool { return element == "-" || element == "0" }
