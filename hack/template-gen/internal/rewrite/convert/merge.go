package convert

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/ops"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/convert/rules"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/edit"
)

// convertMergePatch keeps in a merge patch all that it can still say. The rest becomes
// JSON patch operations, which take the patch's place if nothing else is left of it.
func (s *sources) convertMergePatch(p *patch, written *yaml.Node, tasks []task) {
	mustStay := onlyNamesItsObject(written) || slices.ContainsFunc(p.uses, func(u *use) bool { return u.entry.needsMergePatch() })
	if kind := s.rules.Old(written); kind != nil {
		edit.SetText(written, "apiVersion", kind.NewAPIVersion())
	}
	if slices.ContainsFunc(tasks, func(t task) bool { return t.to == nil }) { // it deletes the object
		return
	}
	m := merging{tasks: tasks, lists: map[*yaml.Node]rules.List{}, hadFields: map[*yaml.Node]bool{}}
	manifest.Walk(written, func(_ manifest.Path, node *yaml.Node) { m.hadFields[node] = len(node.Content) > 0 })
	for _, u := range p.uses {
		if kind := s.rules.Old(u.before); kind != nil {
			if manifest.Text(written, "apiVersion") == kind.OldAPIVersion() { // with a target, its kind may be anything
				edit.SetText(written, "apiVersion", kind.NewAPIVersion())
			}
			kind.ApplyToPatch(written)
			kind.Lists(written, func(_ manifest.Path, items *yaml.Node, fields rules.List) { m.lists[items] = fields })
			break
		}
	}
	m.settle(written, nil)
	s.complete(written, tasks)
	for i, u := range p.uses {
		s.finish(u, ops.Merge(tasks[i].from, written), tasks[i].to)
	}
	if !mustStay && onlyNamesItsObject(written) {
		if p.file.Documents[p.index] = nil; len(p.file.Documents) == 1 {
			s.becomeJSON(p, tasks)
		}
	}
}

// complete adds to a merge patch the fields that all its objects still need set or
// deleted, such as one that has moved out of a map which the patch deletes.
func (s *sources) complete(patch *yaml.Node, tasks []task) {
	missing := make([][]*yaml.Node, len(tasks))
	for i, t := range tasks {
		missing[i] = ops.Diff(s.rules, ops.Merge(t.from, patch), t.to)
	}
	for _, op := range missing[0] {
		path := ops.PathOf(op, "path")
		fits := len(extent(op)) == len(path)
		for i, t := range tasks {
			fits = fits && !overlaps(path, t.untouchable) && slices.ContainsFunc(missing[i], func(other *yaml.Node) bool { return manifest.Equal(op, other) })
		}
		holder := patch
		for _, key := range path[:len(path)-1] {
			if fits = fits && edit.IsMap(holder); fits && manifest.Get(holder, key) == nil {
				edit.Set(holder, key, edit.Map())
			}
			holder = manifest.Get(holder, key)
		}
		if fits && edit.IsMap(holder) {
			edit.Set(holder, path[len(path)-1], cmp.Or(manifest.Get(op, "value"), edit.Null()))
		}
	}
}

// becomeJSON puts the operations in the place of a merge patch that has nothing left to
// say. An entry that repeats what was done before is removed: a list would get the item twice.
func (s *sources) becomeJSON(p *patch, all []task) {
	var uses []*use
	var tasks []task
	var candidates [][]*yaml.Node
	for i, u := range p.uses {
		if u.entry.isRedundant = !slices.ContainsFunc(u.entry.uses, func(each *use) bool { return len(each.last) > 0 }); !u.entry.isRedundant {
			uses, tasks, candidates = append(uses, u), append(tasks, all[i]), append(candidates, u.last)
		}
	}
	chosen, outcomes := s.choose(candidates, tasks, func(outcomes []outcome) bool { return canPrepare(uses, outcomes) })
	if len(chosen) == 0 || slices.ContainsFunc(uses, func(u *use) bool { return edit.IsNew(u.entry.node) }) { // an addon has no entry to give a target
		return
	}
	p.file.Documents[p.index], p.becameJSON = edit.List(chosen...), true
	for i, u := range uses {
		u.first, u.last, u.result = outcomes[i].first, nil, outcomes[i].result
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
	tasks     []task
	lists     map[*yaml.Node]rules.List // the patch's lists that were maps
	hadFields map[*yaml.Node]bool       // false for a map that was written as {}
}

// settle corrects or removes each value of a patch that is not right for all objects.
func (m merging) settle(patch *yaml.Node, at manifest.Path) {
	edit.DeleteFields(patch, func(key, value *yaml.Node) bool {
		path := at.Key(key.Value)
		if isAddress(path) || key.Value == rules.Directive {
			return false
		}
		if directive := manifest.Text(value, rules.Directive); edit.IsMap(value) && (len(value.Content) > 0 || m.hadFields[value]) && (directive == "" || directive == "merge") {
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
	all := func(holds func(task) bool) bool {
		return !slices.ContainsFunc(m.tasks, func(t task) bool { return !holds(t) })
	}
	if !all(func(t task) bool { return !overlaps(at, t.untouchable) }) {
		return nil
	}
	deletes := manifest.IsNull(value) || manifest.Text(value, rules.Directive) == "delete"
	if all(func(t task) bool { return at.In(t.to) == nil }) {
		hasParent := all(func(t task) bool { return at[:len(at)-1].In(t.to) != nil })
		switch isThere := !all(func(t task) bool { return at.In(t.from) == nil }); {
		case deletes && (isThere || hasParent):
			return value
		case isThere:
			return edit.Null()
		}
		return nil
	}
	wanted := edit.Copy(at.In(m.tasks[0].to))
	if fields, wasMap := m.lists[value]; wasMap {
		// A list replaces the one before it, so the patch's own must be complete.
		if !all(func(t task) bool { return sameItems(value, at.In(t.to), fields.Key) }) {
			return nil
		}
		return value
	}
	switch {
	case edit.IsMap(value) && len(value.Content) == 0 && all(func(t task) bool { return at.In(t.to) != nil }):
		return value
	case deletes || !all(func(t task) bool { return manifest.Equal(at.In(t.to), wanted) }):
		return nil
	case manifest.Equal(value, wanted):
		return value
	}
	if key, directive := manifest.Field(value, rules.Directive); key != nil && edit.IsMap(wanted) {
		wanted.Content = slices.Insert(wanted.Content, min(edit.Index(value, rules.Directive), len(wanted.Content)), key, directive)
	}
	return wanted
}

func sameItems(a, b *yaml.Node, key string) bool {
	return len(a.Content) == len(manifest.Items(b)) && !slices.ContainsFunc(a.Content, func(item *yaml.Node) bool {
		i := ops.IndexOf(b.Content, key, manifest.Text(item, key))
		return i < 0 || !manifest.Equal(item, b.Content[i])
	})
}
