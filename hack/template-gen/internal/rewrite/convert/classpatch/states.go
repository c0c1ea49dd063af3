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

// This file finds out what a class's templates look like when each of its operations reaches them.

// operation is one item of a definition's jsonPatches.
type operation struct{ patch, definition, selector, op *yaml.Node }

func (o operation) verb() string { return manifest.Text(o.op, "op") }

func (o operation) path() manifest.Path { return ops.PathOf(o.op, "path") }

func (o operation) overlaps(other operation) bool {
	return ops.Overlaps(o.path(), other.path())
}

func (o operation) isBelow(path manifest.Path) bool {
	return len(o.path()) > len(path) && ops.StartsWith(o.path(), path)
}

// isOnItem reports whether the operation concerns an item of a list.
func (o operation) isOnItem() bool { return len(ops.Extent(o.op)) < len(o.path()) }

func operationsOf(patch *yaml.Node) (operations []operation) {
	for _, definition := range manifest.Items(manifest.Get(patch, "definitions")) {
		for _, op := range manifest.Items(manifest.Get(definition, "jsonPatches")) {
			operations = append(operations, operation{patch, definition, manifest.Get(definition, "selector"), op})
		}
	}
	return operations
}

func allOperations(class *yaml.Node) []operation {
	return slice.FlatMap(patchesOf(class), operationsOf)
}

// operationKey identifies an operation, in a source and in an output alike.
type operationKey struct {
	scope, patch string
	operation    manifest.Fingerprint
}

func (c *Converter) keyOf(o operation) operationKey {
	null := manifest.Null()
	parts := manifest.List(cmp.Or(o.selector, null), cmp.Or(manifest.Get(o.op, "value"), null))
	for _, field := range []manifest.Path{{"op"}, {"path"}, {"valueFrom", "template"}, {"valueFrom", "variable"}} {
		parts.Content = append(parts.Content, manifest.String(strings.TrimSpace(manifest.Text(o.op, field...))))
	}
	return operationKey{c.scope, manifest.Text(o.patch, "name"), manifest.FingerprintOf(parts)}
}

// role is what a selector picks a template by. One template may serve in several.
type role struct{ selector, workerClass string }

// templateState is one way in which an operation may find a template.
type templateState struct {
	template *yaml.Node
	stored   *yaml.Node // with the parents that the operation needs, which the old CRDs and webhooks added
	situation
}

// situation is what all states of one step share.
type situation struct {
	role           role
	isAssumed      bool // the template is in no output
	makesRoom      bool // the operation adds an empty list or map, which later operations add to
	mayStayEmpty   bool // they are all optional
	isOneOfTooMany bool // not every combination of optional patches was tried
}

// statesOf returns the states of an operation. It makes one up if the operation is in no output.
func (c *Converter) statesOf(kind *fieldrules.Kind, o operation) []templateState {
	if states := c.states[c.keyOf(o)]; len(states) > 0 || len(o.path()) == 0 {
		return states
	}
	template := standInTemplate(kind, o)
	return []templateState{{template: template, stored: template}}
}

// builtClass is a copy of a class in an output.
type builtClass struct {
	node   *yaml.Node
	output *edit.File
	uses   []templateUse
}

// templateUse is a template in one role, and the operations that select it.
type templateUse struct {
	kind      *fieldrules.Kind
	role      role
	templates []*yaml.Node // those that have its name
	steps     []step
}

// mostRounds limits how often the classes are rearranged. One rearrangement can call for another.
const mostRounds = 8

// Learn finds the states of all operations in the outputs' classes, and how those must be rearranged.
func (c *Converter) Learn(outputs []Output) {
	var all []*yaml.Node
	var classes []*builtClass
	c.standsAlone = map[string]bool{}
	for _, output := range outputs {
		c.standsAlone[output.File.Pos(0).File] = output.StandsAlone
		all = append(all, output.File.Documents...)
		for _, class := range slice.Filter(output.File.Documents, IsClass) {
			classes = append(classes, &builtClass{node: edit.Copy(class), output: output.File})
		}
	}
	for {
		c.states, c.emptyFields = map[operationKey][]templateState{}, map[operationKey]string{}
		c.each(classes, func(class *builtClass) { c.learnClass(class, all) })
		next := c.nextRearrangements(classes)
		if len(next) == 0 || len(c.rearrangements) == mostRounds {
			return
		}
		c.rearrangements = append(c.rearrangements, next)
		c.each(classes, func(class *builtClass) { c.rearrange(class.node, next) })
	}
}

func (c *Converter) each(classes []*builtClass, visit func(*builtClass)) {
	for _, class := range classes {
		leave := c.Enter(class.output)
		visit(class)
		leave()
	}
}

// learnClass looks for a template beside its class, and else among all objects.
func (c *Converter) learnClass(class *builtClass, all []*yaml.Node) {
	class.uses = nil
	for _, ref := range capi.TemplateRefs(manifest.NewObject(class.node)) {
		kind := c.Rules.Old(ref.Node)
		if kind == nil {
			continue
		}
		isNamed := func(object *yaml.Node) bool {
			name := manifest.Text(object, "metadata", "name")
			return c.Rules.Old(object) == kind && placeholder.Same(name, ref.Target().Name)
		}
		templates := slice.Filter(class.output.Documents, isNamed)
		if len(templates) == 0 {
			templates = slice.Filter(all, isNamed)
		}
		templates = edit.Detached(manifest.List(templates...)).Content
		u := templateUse{kind, role{ref.Selector, ref.WorkerClass}, templates, c.stepsFor(kind, class.node, ref)}
		for i, s := range u.steps {
			c.learnStep(u, s, u.steps[:i])
		}
		class.uses = append(class.uses, u)
	}
}

func (c *Converter) learnStep(u templateUse, s step, earlier []step) {
	combinations, complete := combinationsFor(s, earlier)
	situation := situation{u.role, len(u.templates) == 0, s.makesRoom, s.mayStayEmpty, !complete}
	isFound := false
	add := func(template, stored *yaml.Node) {
		state := templateState{template, stored, situation}
		isKnown := slices.ContainsFunc(c.states[s.key], func(known templateState) bool {
			return known.situation == situation && manifest.Equal(known.template, template)
		})
		if !isKnown {
			c.states[s.key] = append(c.states[s.key], state)
		}
		isFound = true
	}
	for _, template := range u.templates {
		for _, enabled := range combinations {
			patched := template
			for _, other := range earlier {
				if enabled.enables(other.condition) {
					patched = other.after(patched)
				}
			}
			patched = s.openComputed(patched)
			if stored := s.asStored(patched); ops.Apply(stored, s.plain) != nil {
				add(patched, stored)
			}
		}
	}
	// An extension may have added to the list, so the operation must not set it whole.
	mayMeetMore := s.followsExternal && s.verb() == "add" && addsItem(u.kind, s.operation)
	if len(s.path()) > 0 && (!isFound || mayMeetMore) {
		template := standInTemplate(u.kind, s.operation)
		add(template, template)
	}
}

// addsItem reports whether an operation adds to what is a list in the new version.
func addsItem(kind *fieldrules.Kind, o operation) bool {
	return kind.Follow(o.path()).Item != "" || o.isOnItem()
}
