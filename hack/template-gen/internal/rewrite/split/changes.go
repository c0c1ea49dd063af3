package split

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest"
	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
)

// subject is an object as a layer's patches find it, with what they make of it.
type subject struct {
	pair        // to is nil if the layer deletes it
	key  string // the same for this object in every layer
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

// listChanges takes each layer apart into changes.
func listChanges(layers []*layer) {
	matchings := make([]matching, len(layers))
	var added []*object
	for i, l := range layers {
		var inherited []*object
		if l.parent != nil {
			inherited = l.parent.objects
		}
		matchings[i] = match(inherited, l.objects)
		if l.care == freely {
			added = append(added, matchings[i].added...)
		}
	}
	usual := usualVersions(added)
	for i, l := range layers {
		l.subjects, l.changes, l.components = nil, nil, nil
		l.listChanges(matchings[i], usual)
	}
}

func (l *layer) listChanges(m matching, usual map[*object]*object) {
	var added []pair
	for _, o := range m.added {
		if version := usual[o]; version != nil {
			added = append(added, pair{version, o})
		} else {
			added = append(added, pair{o, o})
		}
	}
	deleted := mapped(m.deleted, func(o *object) pair { return pair{from: o} })
	l.subjects = subjectsOf(slices.Concat(added, deleted, m.kept))
	for i, s := range l.subjects {
		switch {
		case i < len(added):
			addition := &delta{action: adds, subject: s, key: s.key + " add " + s.from.digest}
			l.changes = append(append(l.changes, addition), editsOf(s, addition)...)
		case s.to == nil:
			l.changes = append(l.changes, &delta{action: deletes, subject: s, key: s.key + " delete"})
		default:
			l.changes = append(l.changes, editsOf(s)...)
		}
	}
}

// subjectsOf keys objects by kind and name, and by more only where they share those.
// So a change is the same in two layers of which only one sets namespaces.
func subjectsOf(pairs []pair) []*subject {
	namesakes := map[manifest.ID]int{}
	for _, p := range pairs {
		namesakes[kindAndName(p.from.ID)]++
	}
	return mapped(pairs, func(p pair) *subject {
		id := p.from.ID
		key := id.Group + " " + id.Kind + " " + id.Name
		if namesakes[kindAndName(id)] > 1 {
			key += " " + id.Namespace + " " + p.from.APIVersion
		}
		return &subject{p, key}
	})
}

// editsOf lists the edits of one object in an order in which they work.
func editsOf(s *subject, needs ...*delta) []*delta {
	var fields, identity []*delta
	for _, edit := range s.edits() {
		c := &delta{action: edits, subject: s, edit: edit, key: s.key + " " + edit.Digest(), needs: needs}
		if edit.ChangesIdentity() {
			identity = append(identity, c)
			continue
		}
		if last := len(fields) - 1; last >= 0 && slices.Equal(fields[last].edit.At, edit.At) { // it appends to a list
			c.key, c.needs = fields[last].key+" "+edit.Digest(), fields[last:last+1:last+1]
		}
		fields = append(fields, c)
	}
	for _, c := range identity { // the other edits find the object by its old identity
		c.needs = slices.Concat(needs, fields)
		fields = append(fields, c)
	}
	return fields
}

// usualVersions finds, for each object that a layer adds, the version that most layers add.
// A layer whose own version is close to that one adds it too, and patches it.
func usualVersions(added []*object) map[*object]*object {
	usual := map[*object]*object{}
	for _, namesakes := range grouped(added, func(o *object) patch.Identity { return patch.IdentityOf(o.Object.Object) }) {
		versions := grouped(namesakes, func(o *object) string { return o.digest })
		slices.SortStableFunc(versions, func(a, b []*object) int { return len(b) - len(a) })
		var chosen []*object
		for _, copies := range versions {
			version := copies[0]
			if i := slices.IndexFunc(chosen, version.isCloseTo); i >= 0 {
				version = chosen[i]
			} else {
				chosen = append(chosen, version)
			}
			for _, o := range copies {
				usual[o] = version
			}
		}
	}
	return usual
}

// isCloseTo reports whether a patch on another version is much shorter than the object.
func (o *object) isCloseTo(other *object) bool {
	return 2*o.values.sharedWith(other.values) >= len(o.values) && 2*patchLines(pair{other, o}.edits()) <= o.lines
}
