package convert

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// task is one object that converted operations must change correctly.
type task struct {
	from, to *yaml.Node // in the new version
	strict   bool       // replace fails on a missing key, as it does everywhere but in kustomize
}

// outcome is what operations made of one task.
type outcome struct {
	result  *yaml.Node
	parents []*yaml.Node // operations that must come first, since the new version omits empty maps and lists
}

// try runs operations on a task, and reports whether they are right for it.
func (c *converter) try(operations []*yaml.Node, t task) (o outcome, right bool) {
	o.result = t.from
	for _, op := range operations {
		if parent := ops.MissingParent(o.result, op); parent != nil {
			o.result, o.parents = ops.Apply(o.result, parent), append(o.parents, parent)
		}
		if o.result == nil || t.strict && manifest.Text(op, "op") == "replace" && ops.PathOf(op, "path").In(o.result) == nil {
			return o, false
		}
		if o.result = ops.Apply(o.result, op); o.result == nil {
			return o, false
		}
	}
	return o, len(ops.Diff(c.rules, o.result, t.to)) == 0
}

// choose returns the first candidate that is right for every task. One that needs no
// parents to be created wins. usable, if set, can refuse a candidate.
func (c *converter) choose(candidates [][]*yaml.Node, tasks []task, usable func([]outcome) bool) (chosen []*yaml.Node, outcomes []outcome) {
	tried := map[manifest.Fingerprint]bool{}
	for _, candidate := range candidates {
		print := manifest.FingerprintOf(edit.List(candidate...))
		if tried[print] {
			continue
		}
		tried[print] = true
		var all []outcome
		for _, t := range tasks {
			o, right := c.try(candidate, t)
			if !right {
				break
			}
			all = append(all, o)
		}
		switch {
		case len(all) < len(tasks):
		case !slices.ContainsFunc(all, func(o outcome) bool { return len(o.parents) > 0 }):
			return candidate, all
		case outcomes == nil && (usable == nil || usable(all)):
			chosen, outcomes = candidate, all
		}
	}
	return chosen, outcomes
}

// candidates lists ways to write an operation in the new version: first with only its
// path and value converted, and then as whatever the difference takes.
func (c *converter) candidates(op *yaml.Node, tasks []task) (candidates [][]*yaml.Node) {
	for _, t := range tasks {
		if literal := c.literal(op, t); literal != nil {
			candidates = append(candidates, []*yaml.Node{literal})
		}
	}
	for _, t := range tasks {
		operations := ops.Diff(c.rules, t.from, t.to)
		if i := slices.IndexFunc(operations, func(each *yaml.Node) bool { return manifest.Text(each, "op") != "test" }); i >= 0 {
			operations[i] = writtenAs(op, operations[i])
		}
		candidates = append(candidates, operations)
	}
	return candidates
}

// literal returns an operation with its paths and its value converted, or nil.
func (c *converter) literal(op *yaml.Node, t task) *yaml.Node {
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
		edit.SetText(op, field, ops.Pointer(moved.Path))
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
		edit.Set(op, "value", edit.Copy(value))
	}
	return op
}

// writtenAs returns an operation in the layout of the one that it replaces.
func writtenAs(old, op *yaml.Node) *yaml.Node {
	written := edit.Copy(old)
	edit.Delete(written, "from")
	edit.SetText(written, "op", manifest.Text(op, "op"))
	edit.SetText(written, "path", manifest.Text(op, "path"))
	if value := manifest.Get(op, "value"); value != nil {
		edit.Set(written, "value", value)
	} else {
		edit.Delete(written, "value")
	}
	return written
}

// orderLike gives the lists that were maps the order that they have in another version of the object.
func (c *converter) orderLike(object, model *yaml.Node) {
	kind := c.rules.New(object)
	if kind == nil || model == nil {
		return
	}
	kind.Lists(object, func(at manifest.Path, items *yaml.Node, fields rules.List) {
		known := manifest.Items(at.In(model))
		rank := func(item *yaml.Node) int {
			if i := ops.IndexOf(known, fields.Key, manifest.Text(item, fields.Key)); i >= 0 {
				return i
			}
			return len(known)
		}
		slices.SortStableFunc(items.Content, func(a, b *yaml.Node) int { return rank(a) - rank(b) })
	})
}
