package convert

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// These stand for values that are known only once a Cluster uses the class.
const (
	computed = "__computed__" // by the valueFrom of the operation at hand
	unknown  = "__unknown__"  // any other
)

// classPart is what takes the place of an operation, for some of the templates that it selects.
type classPart struct {
	roles      []classRole // nil for all
	operations []*yaml.Node
}

// classParts converts one operation: for all its templates at once if that can be, and else for each role.
// If that fails too, it reports why and leaves the operation.
func (c *converter) classParts(kind *fieldrules.Kind, operation classOperation, report fieldrules.Report) []classPart {
	states := c.statesOf(kind, operation)
	converted, problem := c.convertClassOperation(kind, operation.op, states, report)
	parts := []classPart{{operations: converted}}
	if problem != nil {
		parts = c.partsByRole(kind, operation.op, states, report)
	}
	path := cmp.Or(manifest.Get(operation.op, "path"), operation.op)
	if parts == nil {
		report(path, problem)
		return []classPart{{operations: []*yaml.Node{operation.op}}}
	}
	if empty := c.emptyValues[c.keyOf(operation)]; empty.field != "" && empty.variable == "" {
		report(path, finding.New("this patch can leave %s empty, which %s may refuse", empty.field, kind.To).
			Then("leave the field out when its value is empty: with enabledIf, or with an if in the template"))
	}
	if slices.ContainsFunc(states, func(state templateState) bool { return state.mayStayEmpty }) {
		report(path, finding.New("only optional patches add to this empty value, and %s may refuse it if it stays empty", kind.To).
			Then("give it a first item, or make sure that one of those patches always applies"))
	}
	if slices.ContainsFunc(states, func(state templateState) bool { return state.isOneOfTooMany }) {
		report(path, finding.New("too many optional patches change this field to try every combination of them").
			Then("check that the converted operation is right whichever of them apply"))
	}
	return parts
}

// partsByRole returns nil if some role has no conversion.
func (c *converter) partsByRole(kind *fieldrules.Kind, op *yaml.Node, states []templateState, report fieldrules.Report) (parts []classPart) {
	for i, state := range states {
		hasRole := func(other templateState) bool { return other.role == state.role }
		if slices.ContainsFunc(states[:i], hasRole) {
			continue
		}
		operations, problem := c.convertClassOperation(kind, op, slice.Filter(states, hasRole), report)
		if problem != nil {
			return nil
		}
		same := slices.IndexFunc(parts, func(part classPart) bool { return sameOperations(part.operations, operations) })
		if same < 0 {
			same, parts = len(parts), append(parts, classPart{operations: operations})
		}
		parts[same].roles = append(parts[same].roles, state.role)
	}
	return parts
}

// convertClassOperation returns the operations that are right in every state, or why a person must write them.
func (c *converter) convertClassOperation(kind *fieldrules.Kind, op *yaml.Node, states []templateState, report fieldrules.Report) ([]*yaml.Node, *finding.Finding) {
	path := ops.PathOf(op, "path")
	field := kind.Follow(path)
	if field.Dropped {
		return nil, finding.New("this patch sets a field that is gone from %s in %s", kind.Name, kind.To).Then("remove the operation")
	}
	transitions, computesOldForm := c.classTransitions(op, states, report)
	switch {
	case len(transitions) == 0:
		return []*yaml.Node{op}, nil
	case computesOldForm || buildsOldShape(kind, op):
		return nil, oldForm(kind, path, transitions[0].from)
	}
	makesRoom := slices.ContainsFunc(states, func(state templateState) bool { return state.makesRoom })
	candidates := c.classCandidates(plainOperation(op, makesRoom), field, makesRoom, transitions)
	chosen, trials := c.choose(candidates, transitions, haveSamePreparation)
	if trials == nil {
		return nil, noSingleOperation(kind, field, transitions)
	}
	if makesRoom {
		manifest.Get(chosen[len(chosen)-1], "value").Content = nil // the filler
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

// haveSamePreparation reports whether the same operations can run first in every trial.
func haveSamePreparation(trials []trialResult) bool {
	first := trials[0].first
	return !hasTest(first) && every(trials, func(trial trialResult) bool { return sameOperations(trial.first, first) })
}

func oldForm(kind *fieldrules.Kind, path manifest.Path, template *yaml.Node) *finding.Finding {
	help, moved := "make its valueFrom give the form of "+kind.To, kind.Follow(path).Path
	if !slices.Equal(path, moved) {
		help += ", and change its path to " + moved.Pointer()
	}
	if parent := ops.MissingParent(template, ops.New("add", moved, nil)); parent != nil {
		help += "; the template does not have " + manifest.Text(parent, "path") + " any more, so add that first"
	}
	return finding.New("this patch computes a value in the form that %s had in %s", kind.Name, kind.From).Then("%s", help)
}

// classTransitions says what an operation must do in each state. There are none if it cannot be applied.
func (c *converter) classTransitions(op *yaml.Node, states []templateState, report fieldrules.Report) (transitions []transition, computesOldForm bool) {
	for _, state := range states {
		to := c.converted(ops.Apply(state.stored, plainOperation(op, state.makesRoom)), func(value *yaml.Node, problem *finding.Finding) {
			if value.Value != computed {
				report(value, problem)
			} else if !edit.IsNew(value) {
				computesOldForm = true
			}
		})
		if to == nil {
			return nil, false
		}
		transitions = append(transitions, transition{from: c.converted(state.template, ignore), to: to, inClass: true})
	}
	return transitions, computesOldForm
}

// classCandidates has only what a ClusterClass can do. It cannot name an item by its
// index, so it changes one by replacing the list.
func (c *converter) classCandidates(op *yaml.Node, field fieldrules.Field, makesRoom bool, transitions []transition) [][]*yaml.Node {
	candidates, first := c.candidates(op, transitions), transitions[0]
	if field.Item == "" && mentions(op, computed) || makesRoom { // such a value cannot be nested in a new parent
		candidates = slice.Filter(candidates, func(candidate []*yaml.Node) bool {
			return len(candidate) == 1 && manifest.Text(candidate[0], "path") == field.Path.Pointer()
		})
		// The template may have lost the field, its parents, or a neighbour that the old CRD gave it.
		if around := ops.Apply(first.to, ops.New("remove", field.Path, nil)); around != nil {
			own := writtenAs(op, ops.New("add", field.Path, field.Path.In(first.to)))
			candidates = append(candidates, append(ops.Diff(c.rules, first.from, around), own))
		}
	}
	if list := field.Path.In(first.to); field.Item != "" && list != nil && !mentions(list, unknown) {
		candidates = append(candidates, []*yaml.Node{writtenAs(op, ops.New("replace", field.Path, list))})
	}
	return candidates
}

// isAllowedInClass reports whether Cluster API would run an operation on a template. Unlike
// kustomize, it has no test, replaces only what is there, and reaches a list only at its ends.
func isAllowedInClass(op, template *yaml.Node) bool {
	verb, path := manifest.Text(op, "op"), ops.PathOf(op, "path")
	for i, element := range path {
		isAtEnd := verb == "add" && (element == "0" || element == "-")
		if manifest.IsList(path[:i].In(template)) && !isAtEnd {
			return false
		}
	}
	return verb == "add" || verb != "test" && path.In(template) != nil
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
