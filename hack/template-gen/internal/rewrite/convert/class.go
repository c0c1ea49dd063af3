package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// These stand for values that are known only once a Cluster uses the class.
const (
	computed = "__computed__" // by the valueFrom of the operation at hand
	unknown  = "__unknown__"  // any other
)

// classPatch converts the operations of one definition of a ClusterClass's patch. Its
// selector is converted later, like any other reference.
func (c *converter) classPatch(definition *yaml.Node, report fieldrules.Report) {
	selector, operations := manifest.Get(definition, "selector"), manifest.Get(definition, "jsonPatches")
	kind := c.rules.Old(selector)
	if kind == nil || !manifest.IsList(operations) {
		return
	}
	var converted []*yaml.Node
	for _, op := range operations.Content {
		replacement, problem := c.classOperation(kind, selector, op, report)
		if problem != nil {
			replacement = []*yaml.Node{op}
			if path := manifest.Get(op, "path"); path != nil {
				report(path, problem)
			}
		}
		converted = append(converted, replacement...)
	}
	if len(converted) == 0 && len(operations.Content) > 0 {
		definition.Content = nil
	}
	operations.Content = converted
}

// dropEmptyPatches removes the definitions that classPatch has emptied, and the patches that had no others.
func dropEmptyPatches(class *yaml.Node) {
	drop := func(holder *yaml.Node, key string, isEmpty func(*yaml.Node) bool) (lostAll bool) {
		list := manifest.Get(holder, key)
		if len(manifest.Items(list)) == 0 {
			return false
		}
		list.Content = slices.DeleteFunc(list.Content, isEmpty)
		return len(list.Content) == 0
	}
	spec := manifest.Get(class, "spec")
	if drop(spec, "patches", func(patch *yaml.Node) bool { return drop(patch, "definitions", isEmptyCollection) }) {
		manifest.Delete(spec, "patches")
	}
}

// classOperation returns the operations that take the place of one, or why a person must convert it.
func (c *converter) classOperation(kind *fieldrules.Kind, selector, op *yaml.Node, report fieldrules.Report) ([]*yaml.Node, *finding.Finding) {
	path := ops.PathOf(op, "path")
	field := kind.Follow(path)
	if field.Dropped {
		return nil, finding.New("this patch sets a field that is gone from %s in %s", kind.Name, kind.To).Then("remove the operation")
	}
	facts := c.classFacts[operationKey(selector, op)]
	plain := facts.plain(op)
	transitions, computesOldForm := c.classTransitions(kind, plain, facts.templates, report)
	switch {
	case len(transitions) == 0:
		return []*yaml.Node{op}, nil
	case computesOldForm || buildsOldShape(kind, op):
		help := "make its valueFrom give the form of " + kind.To
		if !slices.Equal(path, field.Path) {
			help += ", and change its path to " + field.Path.Pointer()
		}
		if parent := ops.MissingParent(transitions[0].from, ops.New("add", field.Path, nil)); parent != nil {
			help += "; the template does not have " + manifest.Text(parent, "path") + " any more, so add that first"
		}
		return nil, finding.New("this patch computes a value in the form that %s had in %s", kind.Name, kind.From).Then("%s", help)
	}
	chosen, trials := c.choose(c.classCandidates(plain, field, facts, transitions), transitions, func(all []trialResult) bool {
		return !hasTest(all[0].first) && !slices.ContainsFunc(all, func(o trialResult) bool { return !sameOperations(o.first, all[0].first) })
	})
	if trials == nil {
		return nil, noSingleOperation(kind, field, transitions)
	}
	if value := manifest.Get(op, "value"); facts.makesRoom && isEmptyCollection(value) {
		manifest.Get(chosen[0], "value").Content = nil
		if facts.mayStayEmpty {
			report(value, finding.New("only optional patches add to this empty value, and %s may refuse it if it stays empty", kind.To).
				Then("give it a first item, or make sure that one of those patches always applies"))
		}
	}
	chosen = slices.Concat(trials[0].first, chosen)
	for _, each := range chosen {
		if !restoreValueFrom(each, manifest.Get(op, "valueFrom")) {
			return nil, finding.New("this patch computes a value that sits inside a list item or a new map in %s", kind.To).
				Then("rewrite it as a valueFrom.template for %s", manifest.Text(each, "path"))
		}
	}
	return chosen, nil
}

// classTransitions says what an operation must do to each template. There are none if it cannot be applied.
func (c *converter) classTransitions(kind *fieldrules.Kind, op *yaml.Node, templates []*yaml.Node, report fieldrules.Report) (transitions []transition, computesOldForm bool) {
	if len(ops.PathOf(op, "path")) == 0 {
		return nil, false
	}
	if len(templates) == 0 {
		templates = []*yaml.Node{standInTemplate(kind, op)}
	}
	for _, template := range templates {
		to := c.converted(ops.Apply(template, op), func(value *yaml.Node, problem *finding.Finding) {
			if value.Value != computed {
				report(value, problem)
			} else if !edit.IsNew(value) {
				computesOldForm = true
			}
		})
		if to == nil {
			return nil, false
		}
		transitions = append(transitions, transition{from: c.converted(template, ignore), to: to, strict: true})
	}
	return transitions, computesOldForm
}

// classCandidates has only what a ClusterClass can do. It cannot name an item by its
// index, so it changes one by replacing the list.
func (c *converter) classCandidates(op *yaml.Node, field fieldrules.Field, facts classFacts, transitions []transition) [][]*yaml.Node {
	candidates := slices.DeleteFunc(c.candidates(op, transitions), hasTest)
	if field.Item == "" && mentions(op, computed) || facts.makesRoom { // such a value cannot be nested in a new parent
		candidates = slices.DeleteFunc(candidates, func(candidate []*yaml.Node) bool {
			return len(candidate) != 1 || manifest.Text(candidate[0], "path") != field.Path.Pointer()
		})
	}
	if value := manifest.Get(op, "value"); field.Item == "" && mentions(op, computed) && manifest.Text(op, "op") == "replace" {
		candidates = append(candidates, []*yaml.Node{writtenAs(op, ops.New("add", field.Path, value))}) // the template may have lost the field and its parents
	}
	if list := field.Path.In(transitions[0].to); field.Item != "" && list != nil && !mentions(list, unknown) {
		candidates = append(candidates, []*yaml.Node{writtenAs(op, ops.New("replace", field.Path, list))})
	}
	return candidates
}

// noSingleOperation says why the templates need different operations.
func noSingleOperation(kind *fieldrules.Kind, field fieldrules.Field, transitions []transition) *finding.Finding {
	parent := field.Path
	if field.Item == "" {
		parent = parent[:max(1, len(parent)-1)]
	}
	if slices.ContainsFunc(transitions, func(t transition) bool { return parent.In(t.from) == nil }) {
		return finding.New("this patch adds to %s, which may be missing, because %s does not allow it to be empty", parent[len(parent)-1], kind.To).
			Then("give the template a first entry in %s, and change any patch that creates it to add to it", parent.Pointer())
	}
	return finding.New("what this patch must do in %s depends on the template or on the optional patches before it", kind.To).
		Then("set this value in one place only: in the template, or in one patch that adds to %s", parent.Pointer())
}

func hasTest(operations []*yaml.Node) bool {
	return slices.ContainsFunc(operations, func(op *yaml.Node) bool { return manifest.Text(op, "op") == "test" })
}

func mentions(node *yaml.Node, value string) bool {
	return node.Value == value || slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return mentions(child, value) })
}
