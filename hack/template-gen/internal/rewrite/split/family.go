package split

import (
	"cmp"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// maxDepth is the most flavors that a reader must open to understand a flavor that has patches.
// One that only adds objects may have one more, since it is clear without them.
const maxDepth = 2

// leastSaving is the fewest lines that an overlay must save to repay a reader for opening its parent too.
const leastSaving = 10

// family is the flavors that are overlays on one base, directly or through each other.
type family struct {
	first    *layer    // the plainest of them
	swappers []*layer  // the members that replace or drop many objects of first, and so are no overlays on it
	common   []*object // the objects of first that all the swappers keep
}

// arrange gives each flavor its parent, and returns the bases that are no flavor.
// It goes from the plainest flavor to the most elaborate, and so a parent always comes first.
func arrange(flavors []*layer) []*layer {
	var families []*family
	for i, l := range flavors {
		l.parent = nil
		earlier := flavors[:i]
		switch {
		case l.care == alone: // it gets no parent
		case l.footing != nil:
			toBeat := match(l.footing.objects, l.objects).overlayLines()
			l.parent = cmp.Or(twinOf(l, earlier), namesake(l, earlier, toBeat), l.footing)
		default:
			families = place(l, earlier, families)
		}
	}
	var bases []*layer
	for _, f := range families {
		bases = append(bases, f.makeBases(slices.Concat(flavors, bases))...)
	}
	return bases
}

// place puts a flavor on an earlier one or into a family, or else starts a family with it.
func place(l *layer, earlier []*layer, families []*family) []*family {
	home, m := nearestFamily(l, families)
	toBeat := linesOf(l.objects) - leastSaving
	if home != nil {
		toBeat = m.overlayLines()
	}
	l.parent = cmp.Or(twinOf(l, earlier), namesake(l, earlier, toBeat))
	switch {
	case l.parent != nil: // it is in its parent's family
	case home != nil && home.wantsBaseFor(m):
		home.common = slice.Filter(home.common, m.keeps)
		home.swappers = append(home.swappers, l)
	case home != nil && m.deletesShare(home.first) <= half:
		l.parent = home.first
	default:
		return append(families, &family{first: l, common: l.objects})
	}
	return families
}

// plainestFirst orders flavors by the number of words in their names, and then by their length.
func plainestFirst(a, b *layer) int {
	return cmp.Or(len(a.words)-len(b.words), len(a.values)-len(b.values), cmp.Compare(a.name, b.name))
}

// twinOf returns the last flavor that has the very same objects, or nil.
func twinOf(l *layer, earlier []*layer) *layer {
	digests := func(l *layer) []string {
		return slices.Sorted(slices.Values(slice.Map(l.objects, func(o *object) string { return o.digest })))
	}
	for _, other := range slices.Backward(earlier) {
		if slices.Equal(l.values, other.values) && slices.Equal(digests(l), digests(other)) {
			return other
		}
	}
	return nil
}

// nearestFamily returns the family that has most of a flavor's values, if an overlay on it is worth reading.
func nearestFamily(l *layer, families []*family) (*family, matching) {
	if len(families) == 0 {
		return nil, matching{}
	}
	shared := func(f *family) int { return l.values.sharedWith(f.first.values) }
	isSimilar := func(f *family) bool { return isThirdOrMore(shared(f), len(f.first.values)) }
	if slices.ContainsFunc(families, isSimilar) {
		families = slice.Filter(families, isSimilar)
	}
	nearest := slices.MaxFunc(families, func(a, b *family) int { return shared(a) - shared(b) })
	first := nearest.first
	m := match(first.objects, l.objects)
	savesEnough := isSimilar(nearest) && m.isWorthwhile(first, l)
	// However short it is, a flavor that is mostly the default one should follow it.
	isMostlyDefault := first.name == baseFlavor && isHalfOrMore(shared(nearest), max(len(l.values), len(first.values)))
	belongs := savesEnough || isMostlyDefault || m.keepsCluster()
	if !belongs || m.changesVersion() {
		return nil, matching{}
	}
	return nearest, m
}

// namesake returns the flavor that a flavor is named after and extends, as lb-kccm does lb, or nil.
// Names decide because they say what the maintainer thinks of as the base. What flavors share
// otherwise becomes a Component. The overlay must be shorter than toBeat.
func namesake(l *layer, earlier []*layer, toBeat int) *layer {
	for _, other := range l.namedAfter(earlier) {
		isSimilar := isHalfOrMore(l.values.sharedWith(other.values), len(other.values))
		if !isSimilar || l.undoes(other) {
			continue
		}
		m := match(other.objects, l.objects)
		isShallow := other.depth() < maxDepth || other.depth() == maxDepth && m.onlyAdds()
		extends := !m.swapsKinds() && !m.changesVersion() && m.deletesShare(other) < third
		if isShallow && extends && m.overlayLines() < toBeat {
			return other
		}
	}
	return nil
}

// namedAfter returns the flavors whose words are all in a flavor's name. Those
// that the name starts with come first, and then those with the most words.
func (l *layer) namedAfter(flavors []*layer) []*layer {
	named := slice.Filter(flavors, func(other *layer) bool {
		return len(other.words) > 0 && hasWords(l.words, other.words)
	})
	rank := func(other *layer) int {
		start := l.words[:min(len(l.words), len(other.words))]
		if slices.Equal(other.words, start) {
			return len(l.words) + len(other.words)
		}
		return len(other.words)
	}
	slices.SortStableFunc(named, func(a, b *layer) int { return rank(b) - rank(a) })
	return named
}

// undoes reports whether a flavor would take back over a quarter of what an overlay changes.
func (l *layer) undoes(overlay *layer) bool {
	if overlay.parent == nil {
		return false
	}
	start := overlay.parent.values
	changed := overlay.values.distanceTo(start)
	direct := l.values.distanceTo(start)
	throughOverlay := changed + l.values.distanceTo(overlay.values)
	undone := (throughOverlay - direct) / 2 // each such value is changed there, and changed back
	return 4*undone > changed
}

func hasWords(words, wanted []string) bool {
	return slice.All(wanted, func(word string) bool { return slices.Contains(words, word) })
}

// wantsBaseFor reports whether a flavor lacks enough of the first one's objects to call for a base without them.
func (f *family) wantsBaseFor(m matching) bool {
	lacksMuch := m.swapsKinds() || m.deletesShare(f.first) >= third
	return lacksMuch && f.leavesUsefulBase(m)
}

// leavesUsefulBase reports whether a base would still be worth having without the objects that a flavor lacks.
func (f *family) leavesUsefulBase(m matching) bool {
	left := slice.Filter(f.common, m.keeps)
	losesNoMore := len(left) == len(f.common)
	if losesNoMore || m.keepsCluster() {
		return true
	}
	leftOut := slice.Without(f.first.objects, func(o *object) bool { return slices.Contains(left, o) })
	mostLeftOut := half
	if slices.ContainsFunc(m.kept, pair.isSimilarCluster) {
		mostLeftOut = twoThirds
	}
	return share(leftOut, f.first.objects) <= mostLeftOut
}
