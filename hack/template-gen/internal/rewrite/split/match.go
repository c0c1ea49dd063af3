package split

import (
	"cmp"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/template-gen/template-gen/hack/template-gen/internal/rewrite/patch"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/finding"
)

// pair is an object of a parent, and what it becomes.
type pair struct{ from, to *object }

func (p pair) edits() []patch.Edit {
	if p.from.digest == p.to.digest {
		return nil
	}
	return patch.Edits(patch.Pair{From: p.from.Object, To: p.to.Object})
}

// matching says which objects of two layers are versions of each other.
type matching struct {
	kept           []pair
	added, deleted []*object
}

// match pairs objects by their names, and then those that were renamed.
func match(from, to []*object) matching {
	byNode := map[*yaml.Node]*object{}
	for _, o := range slices.Concat(from, to) {
		byNode[o.Node] = o
	}
	own := func(o patch.Object) *object { return byNode[o.Node] }
	pairing := patch.Match(written(from), written(to))
	m := matching{added: mapped(pairing.Added, own), deleted: mapped(pairing.Removed, own)}
	m.kept = mapped(pairing.Kept, func(p patch.Pair) pair { return pair{own(p.From), own(p.To)} })
	m.pairRenamed()
	return m
}

// pairRenamed pairs objects of one kind, if the new one has at least half of the old one's values.
// The templates of two sets of machines are often equal, so the nearest name goes first.
func (m *matching) pairRenamed() {
	type candidate struct {
		pair
		distance, shared int
	}
	var candidates []candidate
	for _, from := range m.deleted {
		for _, to := range m.added {
			if from.ID.Group != to.ID.Group || from.ID.Kind != to.ID.Kind {
				continue
			}
			const header = 2 // the API version and the kind say nothing of likeness
			if shared := from.values.sharedWith(to.values); shared > header && 2*shared >= len(from.values) {
				candidates = append(candidates, candidate{pair{from, to}, finding.Distance(from.ID.Name, to.ID.Name), shared})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Or(a.distance-b.distance, b.shared-a.shared) })
	paired := map[*object]bool{}
	for _, c := range candidates {
		if !paired[c.from] && !paired[c.to] {
			paired[c.from], paired[c.to] = true, true
			m.kept = append(m.kept, c.pair)
		}
	}
	isLeft := func(o *object) bool { return !paired[o] }
	m.added, m.deleted = filtered(m.added, isLeft), filtered(m.deleted, isLeft)
}

// lines is about the length of an overlay that makes the changes, without those that delete objects.
func (m matching) lines() int {
	lines := linesOf(m.added)
	for _, p := range m.kept {
		lines += patchLines(p.edits())
	}
	return lines
}

// swapsObjects reports whether a layer does without so many of its parent's objects that it should
// rather start from a base that lacks them: it has others in their place, or they are a third of the parent.
func (m matching) swapsObjects(parent *layer) bool {
	return len(m.deleted) >= 2 && len(m.added) > 0 || 3*linesOf(m.deleted) >= linesOf(parent.objects)
}
