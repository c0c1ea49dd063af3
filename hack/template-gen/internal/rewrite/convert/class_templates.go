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
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// This file finds out what a class's templates look like when each of its operations reaches them.

// classOperation is one item of a definition's jsonPatches.
type classOperation struct{ patch, definition, selector, op *yaml.Node }

func operationsOf(patch *yaml.Node) (operations []classOperation) {
	for _, definition := range manifest.Items(manifest.Get(patch, "definitions")) {
		for _, op := range manifest.Items(manifest.Get(definition, "jsonPatches")) {
			operations = append(operations, classOperation{patch, definition, manifest.Get(definition, "selector"), op})
		}
	}
	return operations
}

// operationKey identifies an operation, in a source and in an output alike.
type operationKey struct {
	scope     string
	operation manifest.Fingerprint
}

func (c *converter) keyOf(o classOperation) operationKey {
	parts := manifest.List(cmp.Or(o.selector, manifest.Null()), cmp.Or(manifest.Get(o.op, "value"), manifest.Null()))
	for _, field := range []manifest.Path{{"op"}, {"path"}, {"valueFrom", "template"}, {"valueFrom", "variable"}} {
		parts.Content = append(parts.Content, manifest.String(strings.TrimSpace(manifest.Text(o.op, field...))))
	}
	return operationKey{c.scope, manifest.FingerprintOf(parts)}
}

// classRole is what a selector picks a template by. One template may serve in several.
type classRole struct{ selector, workerClass string }

// templateState is one way in which an operation may find a template.
type templateState struct {
	role     classRole
	template *yaml.Node
	stored   *yaml.Node // with the parents that the operation needs, which the old CRDs and webhooks added

	makesRoom      bool // the operation adds an empty list or map, which later operations add to
	mayStayEmpty   bool // they are all optional
	isOneOfTooMany bool // not every combination of optional patches was tried
}

// statesOf returns the states of an operation. It makes one up if the operation is in no output.
func (c *converter) statesOf(kind *fieldrules.Kind, operation classOperation) []templateState {
	if states := c.states[c.keyOf(operation)]; len(states) > 0 || len(ops.PathOf(operation.op, "path")) == 0 {
		return states
	}
	template := standInTemplate(kind, operation.op)
	return []templateState{{template: template, stored: template}}
}

// learnClasses notes the states of all operations in the outputs' classes.
func (c *converter) learnClasses(outputs []*edit.File) {
	var all []*yaml.Node
	for _, output := range outputs {
		all = append(all, output.Documents...)
	}
	eachClass := func(visit func(class *yaml.Node, beside []*yaml.Node)) {
		for _, output := range outputs {
			leave := c.enter(output)
			for _, class := range slice.Filter(output.Documents, isClass) {
				visit(edit.Copy(class), output.Documents)
			}
			leave()
		}
	}
	learnStates := func(class *yaml.Node, beside []*yaml.Node) {
		c.skipEmptyValues(class)
		c.learnClass(class, beside, all)
	}
	eachClass(learnStates)
	eachClass(func(class *yaml.Node, _ []*yaml.Node) { c.learnEmptyValues(class) })
	if len(c.emptyValues) > 0 { // some operations are now optional
		clear(c.states)
		eachClass(learnStates)
	}
}

// learnClass looks for a template beside its class, and else among all objects.
func (c *converter) learnClass(class *yaml.Node, beside, all []*yaml.Node) {
	for _, ref := range capi.TemplateRefs(manifest.NewObject(class)) {
		kind := c.rules.Old(ref.Node)
		if kind == nil {
			continue
		}
		isNamed := func(object *yaml.Node) bool {
			return c.rules.Old(object) == kind && placeholder.Same(manifest.Text(object, "metadata", "name"), ref.Target().Name)
		}
		templates := slice.Filter(beside, isNamed)
		if len(templates) == 0 {
			templates = slice.Filter(all, isNamed)
		}
		templates = edit.Detached(manifest.List(templates...)).Content
		steps := c.stepsFor(kind, class, ref)
		for i, step := range steps {
			c.learnStep(kind, classRole{ref.Selector, ref.WorkerClass}, step, steps[:i], templates)
		}
	}
}

func (c *converter) learnStep(kind *fieldrules.Kind, role classRole, step classStep, earlier []classStep, templates []*yaml.Node) {
	combinations, complete := combinationsFor(step, earlier)
	isFound := false
	add := func(template, stored *yaml.Node) {
		state := templateState{role, template, stored, step.makesRoom, step.mayStayEmpty, !complete}
		isKnown := slices.ContainsFunc(c.states[step.key], func(known templateState) bool {
			isSameTemplate := manifest.Equal(known.template, template)
			known.template, known.stored = template, stored
			return isSameTemplate && known == state
		})
		if !isKnown {
			c.states[step.key] = append(c.states[step.key], state)
		}
		isFound = true
	}
	for _, template := range templates {
		for _, enabled := range combinations {
			patched := template
			for _, other := range earlier {
				if enabled.enables(other.condition) {
					patched = other.after(patched)
				}
			}
			if stored := step.asStored(patched); ops.Apply(stored, step.plain) != nil {
				add(patched, stored)
			}
		}
	}
	if !isFound && len(ops.PathOf(step.op, "path")) > 0 {
		template := standInTemplate(kind, step.op)
		add(template, template)
	}
}

// classStep is one operation of a class, as it applies in one role.
type classStep struct {
	op, plain *yaml.Node
	key       operationKey
	newPath   manifest.Path
	condition condition

	followsExternal         bool // an external patch runs before it, and may have added anything
	makesRoom, mayStayEmpty bool // as in templateState

	results map[*yaml.Node]*yaml.Node // of after
}

func (c *converter) stepsFor(kind *fieldrules.Kind, class *yaml.Node, ref capi.TemplateRef) (steps []classStep) {
	external := false
	for _, patch := range manifest.Items(manifest.Get(class, "spec", "patches")) {
		external = external || manifest.Get(patch, "external") != nil
		for _, each := range operationsOf(patch) {
			if (capi.Matcher{Open: placeholder.Unfilled}).Selects(each.selector, ref) == placeholder.No {
				continue
			}
			steps = append(steps, classStep{
				op: each.op, key: c.keyOf(each), newPath: kind.Follow(ops.PathOf(each.op, "path")).Path,
				condition: conditionOf(patch), followsExternal: external, results: map[*yaml.Node]*yaml.Node{},
			})
		}
	}
	for i := range steps {
		steps[i].noteFilling(steps[i+1:])
		steps[i].plain = plainOperation(steps[i].op, steps[i].makesRoom)
	}
	return steps
}

// noteFilling decides whether a step that adds an empty value must stay. It need not if the
// steps that add to the value all have one other condition: the first of them can create it.
func (s *classStep) noteFilling(later []classStep) {
	fillers := slice.Filter(later, func(other classStep) bool { return fills(other.op, s.op) })
	fewest := combination{}.with(s.condition)
	for _, filler := range fillers {
		fewest = fewest.with(filler.condition.opposite())
	}
	isAlwaysFilled := slices.ContainsFunc(fillers, func(filler classStep) bool { return fewest.enables(filler.condition) })
	conditionsDiffer := slices.ContainsFunc(fillers, func(filler classStep) bool { return filler.condition != fillers[0].condition })
	s.makesRoom = isAlwaysFilled || conditionsDiffer
	s.mayStayEmpty = s.makesRoom && !isAlwaysFilled
}

// asStored adds the maps that the step needs as parents. The old CRDs and webhooks added many, and classes rely on that.
func (s classStep) asStored(template *yaml.Node) *yaml.Node {
	parent := ops.MissingParent(template, ops.New("add", ops.PathOf(s.op, "path"), nil))
	if s.followsExternal || manifest.Text(s.op, "op") == "remove" || !manifest.IsMap(manifest.Get(parent, "value")) {
		return template
	}
	return cmp.Or(ops.Apply(template, parent), template)
}

// after returns a template with the step applied, or as it was if that fails. Many combinations start alike, so it keeps its results.
func (s classStep) after(template *yaml.Node) *yaml.Node {
	if s.results[template] == nil {
		result := cmp.Or(edit.Detached(ops.Apply(s.asStored(template), s.plain)), template)
		manifest.Walk(result, func(_ manifest.Path, node *yaml.Node) { // so that it differs from the next computed value
			if node.Value == computed {
				node.Value = unknown
			}
		})
		s.results[template] = result
	}
	return s.results[template]
}

// plainOperation returns an operation as a plain JSON patch has it. An empty value that makes
// room gets a filler, so that the rules do not remove it.
func plainOperation(op *yaml.Node, makesRoom bool) *yaml.Node {
	op = edit.Copy(op)
	value := manifest.Get(op, "value")
	switch key, from := manifest.Field(op, "valueFrom"); {
	case key != nil:
		key.Value, *from = "value", *edit.InPlaceOf(from, computed)
	case makesRoom && manifest.IsList(value):
		value.Content = []*yaml.Node{manifest.String(unknown)}
	case makesRoom:
		edit.SetText(value, unknown, unknown)
	}
	return op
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
