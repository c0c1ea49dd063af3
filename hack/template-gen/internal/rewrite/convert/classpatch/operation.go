package classpatch

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/translate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/placeholder"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// These stand for values that are known only once a Cluster uses the class.
const (
	computed = "__computed__" // by the valueFrom of the operation at hand
	unknown  = "__unknown__"  // any other
)

// part is what takes the place of an operation, for some of the templates that it selects.
type part struct {
	roles      []role // nil for all
	operations []*yaml.Node
}

// partsOf converts one operation: for all its templates at once if that can be, and else for each role.
// If that fails too, it reports why and leaves the operation.
func (c *Converter) partsOf(kind *fieldrules.Kind, o operation, report fieldrules.Report) []part {
	states := c.statesOf(kind, o)
	converted, problem := c.convertOperation(kind, o, states, report)
	parts := []part{{operations: converted}}
	if problem != nil {
		parts = c.partsByRole(kind, o, report)
	}
	path := cmp.Or(manifest.Get(o.op, "path"), o.op)
	if parts == nil {
		report(path, problem)
		return []part{{operations: []*yaml.Node{o.op}}}
	}
	if field := c.emptyFields[c.keyOf(o)]; field != "" {
		report(path, finding.New("this patch can leave %s empty, which %s may refuse", field, kind.To).
			Then("leave the field out when its value is empty: with enabledIf, or with an if in the template"))
	}
	if slices.ContainsFunc(states, func(state templateState) bool { return state.mayStayEmpty }) {
		report(path, finding.New(
			"only optional patches add to this empty value, and %s may refuse it if it stays empty", kind.To).
			Then("give it a first item, or make sure that one of those patches always applies"))
	}
	if slices.ContainsFunc(states, func(state templateState) bool { return state.isOneOfTooMany }) {
		report(path, finding.New("too many optional patches change this field to try every combination of them").
			Then("check that the converted operation is right whichever of them apply"))
	}
	if addsItem(kind, o) && slices.ContainsFunc(states, func(state templateState) bool { return state.isAssumed }) {
		report(path, fieldrules.Note("this patch was not checked, because its %s is in no template", kind.Name).
			Then("check that the template has this list in %s, and no item of the same name", kind.To))
	}
	return parts
}

// partsByRole returns nil if some role has no conversion.
func (c *Converter) partsByRole(kind *fieldrules.Kind, o operation, report fieldrules.Report) (parts []part) {
	for _, states := range slice.GroupBy(c.statesOf(kind, o), func(state templateState) role { return state.role }) {
		operations, problem := c.convertOperation(kind, o, states, report)
		if problem != nil {
			return nil
		}
		same := slices.IndexFunc(parts, func(part part) bool { return ops.Same(part.operations, operations) })
		if same < 0 {
			same = len(parts)
			parts = append(parts, part{operations: operations})
		}
		parts[same].roles = append(parts[same].roles, states[0].role)
	}
	return parts
}

// convertOperation returns the operations that are right in every state, or why a person must write them.
func (c *Converter) convertOperation(
	kind *fieldrules.Kind, o operation, states []templateState, report fieldrules.Report,
) ([]*yaml.Node, *finding.Finding) {
	op, path := o.op, o.path()
	field := kind.Follow(path)
	if field.Dropped {
		return nil, finding.New("this patch sets a field that is gone from %s in %s", kind.Name, kind.To).
			Then("remove the operation")
	}
	transitions, computesOldForm := c.transitionsOf(kind, o, states, report)
	switch {
	case len(transitions) == 0:
		return []*yaml.Node{op}, nil
	case computesOldForm || c.buildsOldShape(kind, o):
		return nil, oldForm(kind, path, transitions[0].From)
	}
	makesRoom := slices.ContainsFunc(states, func(state templateState) bool { return state.makesRoom })
	candidates := c.candidatesFor(c.plainOperation(kind, o, makesRoom), field, makesRoom, transitions)
	chosen, trials := c.Choose(candidates, transitions, haveSamePreparation)
	if trials == nil && !makesRoom && c.writesEmpty(kind, o) {
		return nil, finding.New("this patch empties a field, which in %s means removing it, "+
			"and an optional patch decides whether it is there", kind.To).
			Then("delete this operation, and make the patches that fill the field not run with this one")
	}
	if trials == nil {
		return nil, noSingleOperation(kind, field, transitions)
	}
	chosen = slices.Concat(trials[0].First, chosen)
	if makesRoom {
		manifest.Get(chosen[len(chosen)-1], "value").Content = nil // the filler
		chosen = withinParent(chosen)
	}
	for _, each := range chosen {
		if !restoreValueFrom(each, manifest.Get(op, "valueFrom")) {
			return nil, finding.New("this patch computes a value that sits inside a list item or a new map in %s",
				kind.To).
				Then("rewrite it as a valueFrom.template for %s", manifest.Text(each, "path"))
		}
	}
	return chosen, nil
}

// withinParent puts the value of the last operation into the map that the one before it creates.
func withinParent(operations []*yaml.Node) []*yaml.Node {
	if len(operations) < 2 {
		return operations
	}
	parent, last := edit.Copy(operations[len(operations)-2]), operations[len(operations)-1]
	outer, inner := ops.PathOf(parent, "path"), ops.PathOf(last, "path")
	if manifest.Text(parent, "op") != "add" || !ops.StartsWith(inner, outer) {
		return operations
	}
	within := ops.New("add", inner[len(outer):], manifest.Get(last, "value"))
	value := ops.Apply(manifest.Get(parent, "value"), within)
	if value == nil {
		return operations
	}
	manifest.Set(parent, "value", value)
	return append(slices.Clone(operations[:len(operations)-2]), parent)
}

// haveSamePreparation reports whether the same operations can run first in every trial.
func haveSamePreparation(trials []translate.Trial) bool {
	firstOf := func(trial translate.Trial) []*yaml.Node { return trial.First }
	return !slices.ContainsFunc(trials[0].First, ops.IsTest) && ops.AllSame(trials, firstOf)
}

func oldForm(kind *fieldrules.Kind, path manifest.Path, template *yaml.Node) *finding.Finding {
	help, moved := "make its valueFrom give the form of "+kind.To, kind.Follow(path).Path
	if !slices.Equal(path, moved) {
		help += ", and change its path to " + moved.Pointer()
	}
	if parent := ops.MissingParent(template, ops.New("add", moved, nil)); parent != nil {
		help += "; the template does not have " + manifest.Text(parent, "path") + " any more, so add that first"
	}
	return finding.New("this patch computes a value in the form that %s had in %s", kind.Name, kind.From).
		Then("%s", help)
}

// transitionsOf says what an operation must do in each state. There are none if it cannot be applied.
func (c *Converter) transitionsOf(
	kind *fieldrules.Kind, o operation, states []templateState, report fieldrules.Report,
) (transitions []translate.Transition, computesOldForm bool) {
	for _, state := range states {
		patched := ops.Apply(state.stored, c.plainOperation(kind, o, state.makesRoom))
		to := c.ConvertedReporting(patched, func(value *yaml.Node, problem *finding.Finding) {
			if !isComputed(value) {
				report(value, problem)
			} else if !edit.IsNew(value) {
				computesOldForm = true
			}
		})
		if to == nil {
			return nil, false
		}
		from := c.Converted(state.template)
		transitions = append(transitions, translate.Transition{From: from, To: to, InClass: true})
	}
	return transitions, computesOldForm
}

// candidatesFor has only what a ClusterClass can do. It cannot name an item by its
// index, so it changes one by replacing the list.
func (c *Converter) candidatesFor(
	op *yaml.Node, field fieldrules.Field, makesRoom bool, transitions []translate.Transition,
) [][]*yaml.Node {
	candidates, first := c.Candidates(op, transitions), transitions[0]
	if field.Item == "" && mentions(op, computed) || makesRoom { // such a value cannot be nested in a new parent
		candidates = slice.Filter(candidates, func(candidate []*yaml.Node) bool {
			return len(candidate) == 1 && manifest.Text(candidate[0], "path") == field.Path.Pointer()
		})
		// The template may have lost the field, its parents, or a neighbour that the old CRD gave it.
		if around := ops.Apply(first.To, ops.New("remove", field.Path, nil)); around != nil {
			own := translate.WrittenAs(op, ops.New("add", field.Path, field.Path.In(first.To)))
			candidates = append(candidates, append(ops.Diff(c.Rules, first.From, around), own))
		}
	}
	if list := field.Path.In(first.To); field.Item != "" && list != nil && !mentions(list, unknown) {
		candidates = append(candidates, []*yaml.Node{translate.WrittenAs(op, ops.New("replace", field.Path, list))})
	}
	return candidates
}

// noSingleOperation says why the templates need different operations.
func noSingleOperation(kind *fieldrules.Kind, field fieldrules.Field, all []translate.Transition) *finding.Finding {
	parent := field.Path
	if field.Item == "" {
		parent = parent[:max(1, len(parent)-1)]
	}
	if slices.ContainsFunc(all, func(t translate.Transition) bool { return parent.In(t.From) == nil }) {
		return finding.New("this patch adds to %s, which may be missing, because %s does not allow it to be empty",
			parent[len(parent)-1], kind.To).
			Then("give the template a first entry in %s, and change any patch that creates it to add to it",
				parent.Pointer())
	}
	return finding.New("what this patch must do in %s depends on the template or on the optional patches before it",
		kind.To).
		Then("set this value in one place only: in the template, or in one patch that adds to %s", parent.Pointer())
}

// isComputed is true of the value of the operation at hand, and of each action in a sketch of it.
func isComputed(node *yaml.Node) bool {
	return node.Value == computed || placeholder.IsMasked(node.Value)
}

func mentions(node *yaml.Node, value string) bool {
	return node.Value == value ||
		slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return mentions(child, value) })
}
