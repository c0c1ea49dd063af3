package convert

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// transition is an object as converted operations meet it, and as they must leave it.
type transition struct {
	from, to    *yaml.Node      // in the new version
	inClass     bool            // a ClusterClass runs the operations, and not kustomize
	untouchable []manifest.Path // the operations must leave these alone
	discarded   []manifest.Path // the old patch threw away whatever these held
}

// trialResult is what operations made of one transition.
type trialResult struct {
	result *yaml.Node
	first  []*yaml.Node // operations that must run before them
}

// try runs operations on a transition, and reports whether they are right for it.
func (c *converter) try(operations []*yaml.Node, t transition) (o trialResult, right bool) {
	o.result = t.from
	for i, op := range operations {
		if first := c.prepare(o.result, op); first != nil {
			o.result, o.first = ops.Apply(o.result, first...), append(o.first, first...)
		}
		if o.result == nil || t.inClass && !isAllowedInClass(op, o.result) {
			return o, false
		}
		isTested := i > 0 && hasTest(operations[i-1:i]) && slices.Equal(ops.PathOf(operations[i-1], "path"), ops.PathOf(op, "path"))
		if t.discardsTooMuch(op, o.result) && !isTested {
			return o, false
		}
		o.result = ops.Apply(o.result, op)
		if o.result == nil {
			return o, false
		}
	}
	if len(o.first) > 0 { // they run before all the operations, not between them
		o.result = ops.Apply(t.from, slices.Concat(o.first, operations)...)
		if o.result == nil {
			return o, false
		}
	}
	return o, !touches(slices.Concat(o.first, operations), t.untouchable) && len(ops.Diff(c.rules, o.result, t.to)) == 0
}

// prepare returns what lets one operation serve different objects. It creates the list
// that the operation appends to, since the new version omits empty ones. Or it removes
// the item of the same name, which in a map would have been overwritten.
func (c *converter) prepare(object, op *yaml.Node) (first []*yaml.Node) {
	if parent := ops.MissingParent(object, op); parent != nil {
		return []*yaml.Node{parent}
	}
	if kind := c.rules.New(object); kind != nil && manifest.Text(op, "op") == "add" && !c.keepOrder {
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

// choose returns the first candidate that is right for every transition. One that needs
// nothing to run before it wins. usable, if set, can refuse a candidate.
func (c *converter) choose(candidates [][]*yaml.Node, transitions []transition, usable func([]trialResult) bool) (chosen []*yaml.Node, trials []trialResult) {
	tried := map[manifest.Fingerprint]bool{}
	for _, candidate := range candidates {
		digest := manifest.FingerprintOf(manifest.List(candidate...))
		if tried[digest] {
			continue
		}
		tried[digest] = true
		var all []trialResult
		for _, t := range transitions {
			o, right := c.try(candidate, t)
			if !right {
				break
			}
			all = append(all, o)
		}
		switch {
		case len(all) < len(transitions):
		case !slices.ContainsFunc(all, func(o trialResult) bool { return len(o.first) > 0 }):
			return candidate, all
		case trials == nil && (usable == nil || usable(all)):
			chosen, trials = candidate, all
		}
	}
	return chosen, trials
}

// candidates lists ways to write an operation in the new version: first with only its
// path and value converted, and then as whatever the difference takes.
func (c *converter) candidates(op *yaml.Node, transitions []transition) (candidates [][]*yaml.Node) {
	for _, t := range transitions {
		if literal := c.literal(op, t); literal != nil {
			candidates = append(candidates, []*yaml.Node{literal})
		}
	}
	for _, t := range transitions {
		operations := c.remaining(t.from, t)
		if i := slices.IndexFunc(operations, func(each *yaml.Node) bool { return manifest.Text(each, "op") != "test" }); i >= 0 {
			operations[i] = writtenAs(op, operations[i])
		}
		candidates = append(candidates, operations)
	}
	return append(candidates, c.asAppends(transitions)...)
}

// asAppends returns candidates that append each item which any of the transitions sets in a list
// that was a map. With prepare, they fit an object whether it has the list and the item or not.
func (c *converter) asAppends(transitions []transition) (candidates [][]*yaml.Node) {
	type item struct{ list, name string }
	isSet := map[item]bool{}
	eachItem := func(t transition, visit func(list manifest.Path, key string, wanted *yaml.Node)) {
		if kind := c.rules.New(t.to); kind != nil {
			kind.Lists(t.to, func(at manifest.Path, items *yaml.Node, fields fieldrules.List) {
				for _, wanted := range items.Content {
					visit(at, fields.Key, wanted)
				}
			})
		}
	}
	for _, t := range transitions {
		eachItem(t, func(list manifest.Path, key string, wanted *yaml.Node) {
			if !slices.ContainsFunc(manifest.Items(list.In(t.from)), func(old *yaml.Node) bool { return manifest.Equal(old, wanted) }) {
				isSet[item{list.Pointer(), manifest.Text(wanted, key)}] = true
			}
		})
	}
	for _, t := range transitions {
		prepared := edit.Copy(t.from)
		eachItem(t, func(list manifest.Path, key string, wanted *yaml.Node) {
			if !isSet[item{list.Pointer(), manifest.Text(wanted, key)}] {
				return
			}
			if first := c.prepare(prepared, ops.New("add", list.Key("-"), wanted)); first != nil {
				prepared = cmp.Or(ops.Apply(prepared, first...), prepared)
			}
		})
		candidates = append(candidates, c.remaining(prepared, t))
	}
	return candidates
}

// literal returns an operation with its paths and its value converted, or nil.
func (c *converter) literal(op *yaml.Node, t transition) *yaml.Node {
	op = edit.Copy(op)
	verb, kind := manifest.Text(op, "op"), c.rules.New(t.from)
	for _, field := range []string{"from", "path"} {
		if kind == nil || manifest.Get(op, field) == nil {
			continue
		}
		moved := kind.Follow(ops.PathOf(op, field))
		if moved.Item != "" {
			i := ops.IndexOf(manifest.Items(moved.Path.In(t.from)), moved.Key, moved.Item)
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
	value := path.In(t.to)
	if items := manifest.Items(path[:len(path)-1].In(t.to)); path[len(path)-1] == "-" && len(items) > 0 {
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

// writtenAs returns an operation in the layout of the one that it replaces.
func writtenAs(old, op *yaml.Node) *yaml.Node {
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

// extent is the field that an operation changes. For an item, that is the whole list.
func extent(op *yaml.Node) manifest.Path {
	path := ops.PathOf(op, "path")
	if i := slices.IndexFunc(path, func(element string) bool { return strings.Trim(element, "-0123456789") == "" }); i >= 0 {
		return path[:i]
	}
	return path
}

func touches(operations []*yaml.Node, paths []manifest.Path) bool {
	return slices.ContainsFunc(operations, func(op *yaml.Node) bool { return overlaps(extent(op), paths) })
}

// overlaps reports whether a path is above, at or below one of the others.
func overlaps(path manifest.Path, others []manifest.Path) bool {
	return slices.ContainsFunc(others, func(other manifest.Path) bool {
		n := min(len(path), len(other))
		return slices.Equal(path[:n], other[:n])
	})
}

func sameOperations(a, b []*yaml.Node) bool { return slices.EqualFunc(a, b, manifest.Equal) }
