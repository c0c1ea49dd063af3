package split

import (
	"cmp"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// subject is an object as a layer's patches find it, with what they make of it.
type subject struct {
	pair           // to is nil if the layer deletes it
	isAdded bool   // the layer adds from, and then edits it
	key     string // the same for this object in every layer

	namesNamespace bool // a patch must name its namespace to find it
}

// A delta is one change: one thing that a layer does to its parent's objects.
type delta struct {
	action  action
	subject *subject
	edit    patch.Edit
	key     string   // the same in every layer that makes this change
	needs   []*delta // those that must come before it
	in      *component
}

type action int

const (
	adds action = iota
	deletes
	edits
)

func (c *delta) isInComponent() bool { return c.in != nil }

// with returns a change like this one, but with another edit.
func (c *delta) with(edit patch.Edit) *delta {
	other := *c
	other.edit = edit
	return &other
}

// lines is the length of what a change says, without the lines that only say where.
func (c *delta) lines() int {
	switch c.action {
	case adds:
		return c.subject.from.lines
	case deletes:
		return 2 // its kind and its name
	default:
		return c.edit.Lines()
	}
}

func changedLines(changes []*delta) int { return slice.Sum(changes, (*delta).lines) }

// objectsThat returns the objects of the changes with an action.
func objectsThat(a action, changes []*delta) []*object {
	changes = slice.Filter(changes, func(c *delta) bool { return c.action == a })
	return slice.Map(changes, func(c *delta) *object { return c.subject.from })
}

// listChanges takes each layer apart into changes.
func listChanges(layers []*layer, shared namespace) {
	matchings := slice.Map(layers, func(l *layer) matching {
		if l.parent == nil {
			return matching{added: l.objects}
		}
		return match(l.parent.objects, l.objects)
	})
	var added []*object
	for i, l := range layers {
		if l.care == freely {
			added = append(added, matchings[i].added...)
		}
	}
	usual := usualVersions(added)
	for i, l := range layers {
		l.subjects = subjectsOf(matchings[i], usual)
		for _, s := range l.subjects {
			isDefault := s.from.ID.Namespace == "default" // to kustomize that is the same as none
			s.namesNamespace = !shared.isShared() && !isDefault
		}
		l.changes, l.components = slice.FlatMap(l.subjects, (*subject).changes), nil
	}
}

// subjectsOf keys objects by kind and name, and by more only where they share those.
// So a change is the same in two layers of which only one sets namespaces.
func subjectsOf(m matching, usual map[*object]*object) []*subject {
	added := func(o *object) *subject { return &subject{pair: pair{cmp.Or(usual[o], o), o}, isAdded: true} }
	subjects := slices.Concat(
		slice.Map(m.added, added),
		slice.Map(m.deleted, func(o *object) *subject { return &subject{pair: pair{from: o}} }),
		slice.Map(m.kept, func(p pair) *subject { return &subject{pair: p} }),
	)
	namesakes := map[manifest.ID]int{}
	for _, s := range subjects {
		namesakes[kindAndName(s.from.ID)]++
	}
	for _, s := range subjects {
		id := s.from.ID
		s.key = id.Group + " " + id.Kind + " " + id.Name
		if namesakes[kindAndName(id)] > 1 {
			s.key += " " + id.Namespace + " " + s.from.APIVersion
		}
	}
	return subjects
}

// changes lists what becomes of one object, in an order in which it works.
func (s *subject) changes() []*delta {
	if s.to == nil {
		return []*delta{{action: deletes, subject: s, key: s.key + " delete"}}
	}
	var changes, identity []*delta
	if s.isAdded {
		changes = append(changes, &delta{action: adds, subject: s, key: s.key + " add " + s.from.digest})
	}
	addition := slices.Clone(changes)
	for _, field := range slice.GroupBy(s.edits(), func(e patch.Edit) string { return e.At.Pointer() }) {
		key, needs := s.key, addition
		for _, edit := range field { // each edit of a list builds on the one before
			key += " " + edit.Digest()
			c := &delta{action: edits, subject: s, edit: edit, key: key, needs: needs}
			needs = []*delta{c}
			if edit.ChangesIdentity() {
				identity = append(identity, c)
			} else {
				changes = append(changes, c)
			}
		}
	}
	for _, c := range identity { // the other edits find the object by its old identity
		c.needs = slices.Clone(changes)
		changes = append(changes, c)
	}
	return changes
}

// usualVersions finds, for each object that a layer adds, the version that most layers add.
// A layer whose own version is close to that one adds it too, and patches it.
func usualVersions(added []*object) map[*object]*object {
	usual := map[*object]*object{}
	for _, namesakes := range slice.GroupBy(added, (*object).identity) {
		var chosen []*object
		for _, copies := range commonestFirst(namesakes) {
			i := slices.IndexFunc(chosen, copies[0].isCloseTo)
			if i < 0 {
				i, chosen = len(chosen), append(chosen, copies[0])
			}
			for _, o := range copies {
				usual[o] = chosen[i]
			}
		}
	}
	return usual
}

// isCloseTo reports whether a patch on another version is at most half as long as the object.
func (o *object) isCloseTo(other *object) bool {
	isSimilar := isHalfOrMore(o.values.sharedWith(other.values), len(o.values))
	return isSimilar && 2*patchLines(pair{other, o}.edits()) <= o.lines
}
