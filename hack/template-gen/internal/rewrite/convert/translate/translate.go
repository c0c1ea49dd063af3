// Package translate finds the JSON patch operations that do in the new version what a patch did in
// the old one. It proposes several ways to write them, and tries each on every object that the patch meets.
package translate

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// Translator finds operations for the kinds of one set of rules.
type Translator struct {
	Rules     *fieldrules.Set
	Object    func(*yaml.Node, fieldrules.Report) // converts any object in place
	KeepOrder bool                                // never move an item to the end of its list
}

// Converted returns a converted copy of an object whose problems are listed elsewhere.
func (tr Translator) Converted(object *yaml.Node) *yaml.Node {
	return tr.ConvertedReporting(object, fieldrules.Ignore)
}

// ConvertedReporting returns a converted copy. It takes nil too.
func (tr Translator) ConvertedReporting(object *yaml.Node, report fieldrules.Report) *yaml.Node {
	object = edit.Copy(object)
	if object != nil {
		tr.Object(object, report)
	}
	return object
}

// Transition is an object as converted operations meet it, and as they must leave it.
type Transition struct {
	From, To    *yaml.Node      // in the new version
	InClass     bool            // a ClusterClass runs the operations, and not kustomize
	Untouchable []manifest.Path // the operations must leave these alone
	Discarded   []manifest.Path // the old patch threw away whatever these held
}

// Trial is what operations made of one transition.
type Trial struct {
	Result *yaml.Node
	First  []*yaml.Node // operations that must run before them
}

// try runs operations on a transition, and reports whether they are right for it.
func (tr Translator) try(operations []*yaml.Node, t Transition) (trial Trial, right bool) {
	trial.Result = t.From
	for i, op := range operations {
		if first := tr.prepare(trial.Result, op); first != nil {
			trial.Result = ops.Apply(trial.Result, first...)
			trial.First = append(trial.First, first...)
		}
		if trial.Result == nil || t.InClass && !isAllowedInClass(op, trial.Result) {
			return trial, false
		}
		previous := operations[max(i-1, 0)]
		isTested := ops.IsTest(previous) && manifest.Text(previous, "path") == manifest.Text(op, "path")
		if t.discardsTooMuch(op, trial.Result) && !isTested {
			return trial, false
		}
		trial.Result = ops.Apply(trial.Result, op)
		if trial.Result == nil {
			return trial, false
		}
	}
	all := slices.Concat(trial.First, operations)
	if len(trial.First) > 0 { // they run before all the operations, not between them
		trial.Result = ops.Apply(t.From, all...)
	}
	touchesTooMuch := func(op *yaml.Node) bool { return ops.Overlaps(ops.Extent(op), t.Untouchable...) }
	if trial.Result == nil || slices.ContainsFunc(all, touchesTooMuch) {
		return trial, false
	}
	return trial, len(ops.Diff(tr.Rules, trial.Result, t.To)) == 0
}

// prepare returns what lets one operation serve different objects. It creates the list
// that the operation appends to, since the new version omits empty ones. Or it removes
// the item of the same name, which in a map would have been overwritten.
func (tr Translator) prepare(object, op *yaml.Node) (first []*yaml.Node) {
	if parent := ops.MissingParent(object, op); parent != nil {
		return []*yaml.Node{parent}
	}
	if kind := tr.Rules.New(object); kind != nil && manifest.Text(op, "op") == "add" && !tr.KeepOrder {
		kind.Lists(object, func(at manifest.Path, items *yaml.Node, fields fieldrules.List) {
			i := ops.IndexOf(items.Content, fields.Key, manifest.Text(op, "value", fields.Key))
			if i >= 0 && slices.Equal(at.Key("-"), ops.PathOf(op, "path")) {
				test := ops.New("test", at.Index(i).Key(fields.Key), manifest.Get(items.Content[i], fields.Key))
				first = []*yaml.Node{test, ops.New("remove", at.Index(i), nil)}
			}
		})
	}
	return first
}

// Choose returns the first candidate that is right for every transition. One that needs
// nothing to run before it wins. usable can refuse any other.
func (tr Translator) Choose(
	candidates [][]*yaml.Node, transitions []Transition, usable func([]Trial) bool,
) (chosen []*yaml.Node, trials []Trial) {
	tried := map[manifest.Fingerprint]bool{}
	for _, candidate := range candidates {
		digest := manifest.FingerprintOf(manifest.List(candidate...))
		if tried[digest] {
			continue
		}
		tried[digest] = true
		var all []Trial
		for _, t := range transitions {
			trial, right := tr.try(candidate, t)
			if !right {
				break
			}
			all = append(all, trial)
		}
		switch {
		case len(all) < len(transitions):
		case !slices.ContainsFunc(all, func(trial Trial) bool { return len(trial.First) > 0 }):
			return candidate, all
		case trials == nil && usable(all):
			chosen, trials = candidate, all
		}
	}
	return chosen, trials
}

// Candidates lists ways to write an operation in the new version: first with only its
// path and value converted, and then as whatever the difference takes.
func (tr Translator) Candidates(op *yaml.Node, transitions []Transition) (candidates [][]*yaml.Node) {
	for _, t := range transitions {
		if literal := tr.literal(op, t); literal != nil {
			candidates = append(candidates, []*yaml.Node{literal})
		}
	}
	for _, t := range transitions {
		operations := tr.Remaining(t.From, t)
		if i := slices.IndexFunc(operations, func(each *yaml.Node) bool { return !ops.IsTest(each) }); i >= 0 {
			operations[i] = WrittenAs(op, operations[i])
		}
		candidates = append(candidates, operations)
	}
	return append(candidates, tr.AsAppends(transitions)...)
}

// AsAppends returns candidates that append each item which any of the transitions sets in a list
// that was a map. With prepare, they fit an object whether it has the list and the item or not.
func (tr Translator) AsAppends(transitions []Transition) (candidates [][]*yaml.Node) {
	type item struct{ list, name string }
	isSet := map[item]bool{}
	eachItem := func(t Transition, visit func(list manifest.Path, key string, wanted *yaml.Node)) {
		if kind := tr.Rules.New(t.To); kind != nil {
			kind.Lists(t.To, func(at manifest.Path, items *yaml.Node, fields fieldrules.List) {
				for _, wanted := range items.Content {
					visit(at, fields.Key, wanted)
				}
			})
		}
	}
	for _, t := range transitions {
		eachItem(t, func(list manifest.Path, key string, wanted *yaml.Node) {
			isWanted := func(old *yaml.Node) bool { return manifest.Equal(old, wanted) }
			if !slices.ContainsFunc(manifest.Items(list.In(t.From)), isWanted) {
				isSet[item{list.Pointer(), manifest.Text(wanted, key)}] = true
			}
		})
	}
	for _, t := range transitions {
		prepared := edit.Copy(t.From)
		eachItem(t, func(list manifest.Path, key string, wanted *yaml.Node) {
			if isSet[item{list.Pointer(), manifest.Text(wanted, key)}] {
				first := tr.prepare(prepared, ops.New("add", list.Key("-"), wanted))
				prepared = cmp.Or(ops.Apply(prepared, first...), prepared)
			}
		})
		candidates = append(candidates, tr.Remaining(prepared, t))
	}
	return candidates
}

// literal returns an operation with its paths and its value converted, or nil.
func (tr Translator) literal(op *yaml.Node, t Transition) *yaml.Node {
	op = edit.Copy(op)
	verb, kind := manifest.Text(op, "op"), tr.Rules.New(t.From)
	for _, field := range []string{"from", "path"} {
		if kind == nil || manifest.Get(op, field) == nil {
			continue
		}
		moved := kind.Follow(ops.PathOf(op, field))
		if moved.Item != "" {
			i := ops.IndexOf(manifest.Items(moved.Path.In(t.From)), moved.Key, moved.Item)
			if i < 0 || verb != "test" && field != "from" {
				return nil
			}
			moved.Path = moved.Path.Index(i).Key(moved.Value)
		}
		if moved.Dropped {
			return nil
		}
		edit.SetText(op, field, moved.Path.Pointer())
	}
	path := ops.PathOf(op, "path")
	if manifest.IsNull(manifest.Get(op, "value")) || len(path) == 0 {
		return op
	}
	value := path.In(t.To)
	if items := manifest.Items(path[:len(path)-1].In(t.To)); path[len(path)-1] == "-" && len(items) > 0 {
		value = items[len(items)-1]
	}
	if value == nil {
		return nil
	}
	if !manifest.Equal(value, manifest.Get(op, "value")) {
		manifest.Set(op, "value", edit.Copy(value))
	}
	return op
}

// WrittenAs returns an operation in the layout of the one that it replaces.
func WrittenAs(old, op *yaml.Node) *yaml.Node {
	written := edit.Copy(old)
	manifest.Delete(written, "from")
	edit.SetText(written, "op", manifest.Text(op, "op"))
	edit.SetText(written, "path", manifest.Text(op, "path"))
	if value := manifest.Get(op, "value"); value != nil {
		manifest.Set(written, "value", value)
	} else {
		manifest.Delete(written, "value")
	}
	return written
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
