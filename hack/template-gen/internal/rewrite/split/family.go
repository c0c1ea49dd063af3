package split

import (
	"cmp"
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/capi"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// maxDepth is the most flavors that a reader must open below a flavor that has patches.
// One that only adds objects may stand one higher, since it is clear without them.
const maxDepth = 2

const (
	half     = 1.0 / 2
	third    = 1.0 / 3
	fewLines = 10 // saving less does not repay a reader for opening the parent too
)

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
		l.parent = nil
		switch earlier := flavors[:i]; {
		case l.care == alone:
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
	toBeat := linesOf(l.objects) - fewLines
	if home != nil {
		toBeat = m.overlayLines()
	}
	l.parent = cmp.Or(twinOf(l, earlier), namesake(l, earlier, toBeat))
	switch {
	case l.parent != nil:
	case home != nil && home.wantsBaseFor(m):
		home.common = slice.Filter(home.common, m.keeps)
		home.heads = append(home.heads, l)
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
	hasThird := func(f *family) bool { return 3*shared(f) >= len(f.first.values) }
	if slices.ContainsFunc(families, hasThird) {
		families = slice.Filter(families, hasThird)
	}
	nearest := slices.MaxFunc(families, func(a, b *family) int { return shared(a) - shared(b) })
	first := nearest.first
	m := match(first.objects, l.objects)
	// However short it is, a flavor that is mostly the default one should follow it.
	followsDefault := first.name == baseFlavor && 2*shared(nearest) >= max(len(l.values), len(first.values))
	belongs := hasThird(nearest) && m.isWorthwhile(first, l) || followsDefault || m.keepsCluster()
	if !belongs || m.changesVersion() {
		return nil, matching{}
	}
	return nearest, m
}

// namesake returns the flavor that a flavor is named after and extends, as lb-kccm does lb, or nil.
// Names decide because they say what the maintainer thinks of as the base. What flavors share
// otherwise becomes a Component. The overlay must be shorter than toBeat.
func namesake(l *layer, earlier []*layer, toBeat int) *layer {
	words := l.words
	candidates := slice.Filter(earlier, func(other *layer) bool {
		return len(other.words) > 0 && other.depth() <= maxDepth && hasWords(words, other.words)
	})
	rank := func(other *layer) int { // the start of the name counts for more than its end
		if slices.Equal(other.words, words[:min(len(words), len(other.words))]) {
			return len(words) + len(other.words)
		}
		return len(other.words)
	}
	slices.SortStableFunc(candidates, func(a, b *layer) int { return rank(b) - rank(a) })
	for _, other := range candidates {
		if 2*l.values.sharedWith(other.values) < len(other.values) || l.undoes(other) {
			continue
		}
		m := match(other.objects, l.objects)
		isShallow := other.depth() < maxDepth || m.onlyAdds()
		extends := !m.swapsKinds() && !m.changesVersion() && m.deletesShare(other) < third
		if isShallow && extends && m.overlayLines() < toBeat {
			return other
		}
	}
	return nil
}

// undoes reports whether a flavor would take back over a quarter of what an overlay changes.
func (l *layer) undoes(overlay *layer) bool {
	if overlay.parent == nil {
		return false
	}
	below := overlay.parent.values
	changed := overlay.values.distanceTo(below)
	detour := changed + l.values.distanceTo(overlay.values) - l.values.distanceTo(below) // there and back
	return 4*detour/2 > changed
}

func hasWords(words, wanted []string) bool {
	return slice.All(wanted, func(word string) bool { return slices.Contains(words, word) })
}

// wantsBaseFor reports whether a flavor lacks enough of the first one's objects to call for a base
// without them. That base must still be half of the first, or a third if both have much the same Cluster,
// unless it holds the cluster itself, or the other members need it anyway.
func (f *family) wantsBaseFor(m matching) bool {
	left := slice.Filter(f.common, m.keeps)
	leftOut := slice.Without(f.first.objects, func(o *object) bool { return slices.Contains(left, o) })
	most := half
	if slices.ContainsFunc(m.kept, func(p pair) bool { return p.to.kind() == capi.Cluster && p.to.isCloseTo(p.from) }) {
		most = 2 * third
	}
	leavesEnough := share(leftOut, f.first.objects) <= most || len(left) == len(f.common) || m.keepsCluster()
	return leavesEnough && (m.swapsKinds() || m.deletesShare(f.first) >= third)
}
