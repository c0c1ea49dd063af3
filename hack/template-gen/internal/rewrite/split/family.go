package split

import (
	"cmp"
	"slices"
)

// maxDepth is the most flavors that a reader must open below a flavor.
const maxDepth = 2

// family is the flavors that stand on one base.
type family struct {
	first  *layer    // the plainest of them
	common []*object // the objects of first that no member swaps for others
	heads  []*layer  // the members that swap some
}

// arrange gives each flavor its parent, and returns the bases that are no flavor.
// It goes from the plainest flavor to the most elaborate, and so a parent always comes first.
func arrange(flavors []*layer) []*layer {
	var families []*family
	for i, l := range flavors {
		l.parent = twinOf(l, flavors[:i])
		if l.parent != nil {
			continue
		}
		home, m := nearestFamily(l, families)
		l.parent = namesake(l, flavors[:i], home, m)
		switch {
		case l.care == alone:
			l.parent = nil
		case l.parent != nil:
		case home != nil && !m.swapsObjects(home.first):
			l.parent = home.first
		case home != nil && home.admit(l, m):
		default:
			families = append(families, &family{first: l, common: l.objects})
		}
	}
	var bases []*layer
	for _, f := range families {
		if len(f.heads) > 0 {
			bases = append(bases, f.makeBase(bases))
		}
	}
	return bases
}

// plainestFirst orders flavors by the number of words in their names, and then by their length.
func plainestFirst(a, b *layer) int {
	return cmp.Or(len(a.words())-len(b.words()), len(a.values)-len(b.values), cmp.Compare(a.name, b.name))
}

// twinOf returns the last flavor that has the very same objects, or nil.
func twinOf(l *layer, earlier []*layer) *layer {
	digests := func(l *layer) []string {
		return slices.Sorted(slices.Values(mapped(l.objects, func(o *object) string { return o.digest })))
	}
	for _, other := range slices.Backward(earlier) {
		if l.care != alone && slices.Equal(l.values, other.values) && slices.Equal(digests(l), digests(other)) {
			return other
		}
	}
	return nil
}

// nearestFamily returns the family that has most of a flavor's values, if an overlay on it is worth reading.
func nearestFamily(l *layer, families []*family) (*family, matching) {
	var nearest *family
	most := 0
	for _, f := range families {
		shared := l.values.sharedWith(f.first.values)
		if shared > most && 3*shared >= len(f.first.values) {
			nearest, most = f, shared
		}
	}
	if nearest == nil {
		return nil, matching{}
	}
	const worthwhile = 15 // lines saved
	m := match(nearest.first.objects, l.objects)
	isNearlyEqual := 4*most >= 3*max(len(l.values), len(nearest.first.values))
	if !isNearlyEqual && m.lines()+worthwhile > linesOf(l.objects) {
		return nil, matching{}
	}
	return nearest, m
}

// namesake returns the flavor that a flavor is named after and extends, as lb-kccm does lb, or nil.
// Names decide because they say what the maintainer thinks of as the base. What flavors share
// otherwise becomes a Component.
func namesake(l *layer, earlier []*layer, home *family, fromHome matching) *layer {
	words := l.words()
	candidates := filtered(earlier, func(other *layer) bool {
		return len(other.words()) > 0 && other.depth() < maxDepth && hasWords(words, other.words())
	})
	rank := func(other *layer) int { // the start of the name counts for more than its end
		if slices.Equal(other.words(), words[:min(len(words), len(other.words()))]) {
			return len(words) + len(other.words())
		}
		return len(other.words())
	}
	slices.SortStableFunc(candidates, func(a, b *layer) int { return rank(b) - rank(a) })
	toBeat := linesOf(l.objects)
	if home != nil {
		toBeat = fromHome.lines() + deletionLines*len(fromHome.deleted)
	}
	for _, other := range candidates {
		if 2*l.values.sharedWith(other.values) < len(other.values) {
			continue
		}
		m := match(other.objects, l.objects)
		if !m.swapsObjects(other) && m.lines()+deletionLines*len(m.deleted) < toBeat {
			return other
		}
	}
	return nil
}

func hasWords(words, wanted []string) bool {
	return all(wanted, func(word string) bool { return slices.Contains(words, word) })
}

// admit takes in a flavor that swaps objects, unless too little would be left for the base.
func (f *family) admit(l *layer, m matching) bool {
	common := filtered(f.common, func(o *object) bool { return !slices.Contains(m.deleted, o) })
	if 4*linesOf(common) < linesOf(f.first.objects) {
		return false
	}
	f.common, f.heads = common, append(f.heads, l)
	return true
}

// makeBase moves the common objects into a base, so that no flavor has to delete the others.
func (f *family) makeBase(others []*layer) *layer {
	base := &layer{objects: f.common, name: f.first.name}
	const plainName = "common"
	isTaken := slices.ContainsFunc(others, func(other *layer) bool { return other.name == plainName })
	if f.first.name == baseFlavor && !isTaken {
		base.name = plainName
	}
	for _, l := range append(f.heads, f.first) {
		l.parent = base
	}
	return base
}
