package convert

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/fieldrules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/translate"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// convertMergePatch keeps in a merge patch all that it can still say. The rest becomes
// JSON patch operations, which take the patch's place if nothing else is left of it.
func (c *conversion) convertMergePatch(p *patch) {
	written, transitions := p.document(), transitionsOf(p.applications)
	needsMergePatch := func(a *application) bool { return a.entry.needsMergePatch() }
	mustStay := onlyNamesItsObject(written) || slices.ContainsFunc(p.applications, needsMergePatch)
	if kind := c.Rules.Old(written); kind != nil {
		edit.SetText(written, "apiVersion", kind.NewAPIVersion())
	}
	if p.losesAnObject() {
		return
	}
	m := merging{transitions, map[*yaml.Node]fieldrules.List{}, map[*yaml.Node]bool{}}
	manifest.Walk(written, func(_ manifest.Path, node *yaml.Node) { m.hadFields[node] = len(node.Content) > 0 })
	kinds := slice.Map(p.applications, func(a *application) *fieldrules.Kind { return c.Rules.Old(a.before) })
	if kind := cmp.Or(kinds...); kind != nil {
		if manifest.Text(written, "apiVersion") == kind.OldAPIVersion() { // with a target, its kind may be anything
			edit.SetText(written, "apiVersion", kind.NewAPIVersion())
		}
		kind.ApplyToPatch(written)
		kind.Lists(written, func(_ manifest.Path, items *yaml.Node, list fieldrules.List) { m.lists[items] = list })
	}
	m.settle(written, nil)
	c.complete(written, transitions)
	for _, a := range p.applications {
		c.finish(a, ops.Merge(a.transition.From, written))
	}
	if !mustStay && onlyNamesItsObject(written) {
		p.file.Documents[p.index] = nil
		if len(p.file.Documents) == 1 {
			c.becomeJSON(p)
		}
	}
}

// complete adds to a merge patch the fields that all its objects still need set or
// deleted, such as one that has moved out of a map which the patch deletes.
func (c *conversion) complete(patch *yaml.Node, transitions []translate.Transition) {
	missing := make([][]*yaml.Node, len(transitions))
	for i, t := range transitions {
		merged := ops.Merge(t.From, patch)
		missing[i] = slice.Filter(c.Remaining(merged, t), func(op *yaml.Node) bool {
			path := ops.PathOf(op, "path")
			old := path.In(merged)
			return !ops.IsTest(op) && (old == nil || old.Kind == yaml.ScalarNode || t.MayDiscard(path))
		})
	}
	for _, op := range missing[0] {
		path := ops.PathOf(op, "path")
		fits := len(ops.Extent(op)) == len(path)
		isSame := func(other *yaml.Node) bool { return manifest.Equal(op, other) }
		for i, t := range transitions {
			fits = fits && slices.ContainsFunc(missing[i], isSame) && !ops.Overlaps(path, t.Untouchable...)
		}
		holder := patch
		for _, key := range path[:len(path)-1] {
			fits = fits && manifest.IsMap(holder)
			if fits && manifest.Get(holder, key) == nil {
				manifest.Set(holder, key, manifest.Map())
			}
			holder = manifest.Get(holder, key)
		}
		if fits && manifest.IsMap(holder) {
			manifest.Set(holder, path[len(path)-1], cmp.Or(manifest.Get(op, "value"), manifest.Null()))
		}
	}
}

// becomeJSON puts the operations in the place of a merge patch that has nothing left to
// say. An entry that repeats what was done before is removed: a list would get the item twice.
func (c *conversion) becomeJSON(p *patch) {
	for _, a := range p.applications {
		a.entry.isRedundant = !a.entry.changesAnyObject()
	}
	applications := slice.Without(p.applications, func(a *application) bool { return a.entry.isRedundant })
	transitions := transitionsOf(applications)
	candidates := append(slice.Map(applications, lastOf), c.AsAppends(transitions)...)
	chosen, trials := c.Choose(candidates, transitions, c.canPrepare(applications))
	isInAddon := func(a *application) bool { return edit.IsNew(a.entry.node) } // it has no entry to give a target
	if len(chosen) == 0 || slices.ContainsFunc(applications, isInAddon) {
		return
	}
	p.file.Documents[p.index], p.becameJSON = manifest.List(chosen...), true
	for i, a := range applications {
		a.first, a.last, a.result = trials[i].First, nil, trials[i].Result
	}
}

func isAddress(path manifest.Path) bool {
	return slices.Contains([]string{"apiVersion", "kind", "metadata.name", "metadata.namespace"}, path.String())
}

func onlyNamesItsObject(patch *yaml.Node) bool {
	only := true
	manifest.Walk(patch, func(at manifest.Path, _ *yaml.Node) {
		only = only && (len(at) == 0 || at.String() == "metadata" || isAddress(at))
	})
	return only
}

// merging checks a merge patch, whose fields have been converted, against its objects.
type merging struct {
	transitions []translate.Transition
	lists       map[*yaml.Node]fieldrules.List // the patch's lists that were maps
	hadFields   map[*yaml.Node]bool            // false for a map that was written as {}
}

// settle corrects or removes each value of a patch that is not right for all objects.
func (m merging) settle(patch *yaml.Node, at manifest.Path) {
	manifest.DeleteFields(patch, func(key, value *yaml.Node) bool {
		path := at.Key(key.Value)
		if isAddress(path) || key.Value == fieldrules.Directive {
			return false
		}
		directive := manifest.Text(value, fieldrules.Directive)
		hasFields := manifest.IsMap(value) && (len(value.Content) > 0 || m.hadFields[value])
		if hasFields && (directive == "" || directive == "merge") {
			m.settle(value, path)
			return len(value.Content) == 0
		}
		right := m.rightValue(value, path)
		if right != nil {
			*value = *right
		}
		return right == nil
	})
}

// rightValue returns what a patch must say at a path, or nil if it must say nothing.
func (m merging) rightValue(value *yaml.Node, at manifest.Path) *yaml.Node {
	all := func(holds func(translate.Transition) bool) bool { return slice.All(m.transitions, holds) }
	if !all(func(t translate.Transition) bool { return !ops.Overlaps(at, t.Untouchable...) }) {
		return nil
	}
	deletes := manifest.IsNull(value) || manifest.Text(value, fieldrules.Directive) == "delete"
	mergesNothing := manifest.IsMap(value) && len(value.Content) == 0
	mayOverwrite := all(func(t translate.Transition) bool { return t.MayOverwrite(t.From, at) })
	if !mayOverwrite && !mergesNothing {
		return nil
	}
	if all(func(t translate.Transition) bool { return at.In(t.To) == nil }) {
		hasParent := all(func(t translate.Transition) bool { return at[:len(at)-1].In(t.To) != nil })
		isThere := !all(func(t translate.Transition) bool { return at.In(t.From) == nil })
		switch {
		case deletes && (isThere || hasParent):
			return value
		case isThere && mayOverwrite:
			return manifest.Null()
		}
		return nil
	}
	wanted := edit.Copy(at.In(m.transitions[0].To))
	if fields, wasMap := m.lists[value]; wasMap {
		// A list replaces the one before it, so the patch's own must be complete.
		if !all(func(t translate.Transition) bool { return sameItems(value, at.In(t.To), fields.Key) }) {
			return nil
		}
		return value
	}
	switch {
	case mergesNothing && all(func(t translate.Transition) bool { return at.In(t.To) != nil }):
		return value
	case deletes || !all(func(t translate.Transition) bool { return manifest.Equal(at.In(t.To), wanted) }):
		return nil
	case manifest.Equal(value, wanted):
		return value
	}
	if key, directive := manifest.Field(value, fieldrules.Directive); key != nil && manifest.IsMap(wanted) {
		position := min(manifest.Index(value, fieldrules.Directive), len(wanted.Content))
		wanted.Content = slices.Insert(wanted.Content, position, key, directive)
	}
	return wanted
}

func sameItems(a, b *yaml.Node, key string) bool {
	return len(a.Content) == len(manifest.Items(b)) && slice.All(a.Content, func(item *yaml.Node) bool {
		i := ops.IndexOf(b.Content, key, manifest.Text(item, key))
		return i >= 0 && manifest.Equal(item, b.Content[i])
	})
}
