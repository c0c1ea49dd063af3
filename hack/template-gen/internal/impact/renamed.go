package impact

import (
	"path"
	"slices"
	"strings"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// joinRenamed makes one change of a removed and an added template that are the same but for their names or directories.
func joinRenamed(changes []*change) []*change {
	earlier := slice.Filter(slice.Map(changes, func(c *change) *template { return c.before }), isPresent)
	descendsFrom := func(removed, added *template) bool { return nearestTo(added, earlier) == removed }
	for _, isSame := range []func(removed, added *template) bool{hasMoved, hasSameContent, descendsFrom} {
		for _, removed := range changes {
			for _, added := range changes {
				isPair := removed.before != nil && removed.after == nil && added.before == nil && added.after != nil
				if isPair && isSame(removed.before, added.after) {
					added.before = removed.before
					removed.before = nil
				}
			}
		}
	}
	return slice.Filter(changes, func(c *change) bool { return len(c.versions()) > 0 })
}

func isPresent(t *template) bool { return t != nil }

func isBeside(a, b *template) bool { return path.Dir(a.output()) == path.Dir(b.output()) }

// hasMoved is true if a whole directory has moved. One flavor that leaves its directory may have become a test's.
func hasMoved(removed, added *template) bool {
	for _, other := range added.side.templates {
		if isBeside(removed, other) {
			return false
		}
	}
	return removed.name() == added.name() || hasSameSources(removed, added)
}

func hasSameSources(a, b *template) bool {
	return len(a.target.Sources) > 0 && slices.Equal(a.target.Sources, b.target.Sources)
}

func hasSameContent(a, b *template) bool {
	if !isBeside(a, b) {
		return false
	}
	return hasSameSources(a, b) || !diff.Outputs(a.output(), a.built.Data, b.built.Data, diff.Options{}).Differs()
}

// nearestTo returns the one earlier template that shares the most lines with a new one, if that is nearly all.
// Flavors are much alike, so being like a removed one says nothing if another is as near.
func nearestTo(added *template, earlier []*template) (nearest *template) {
	bestShare := 0.9
	for _, other := range earlier {
		switch share := shareOfLines(added, other); {
		case !isBeside(added, other):
		case share > bestShare:
			nearest, bestShare = other, share
		case share == bestShare:
			nearest = nil
		}
	}
	return nearest
}

func shareOfLines(a, b *template) float64 {
	shared := 0
	for line := range a.lineSet() {
		if b.lineSet()[line] {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(a.lineSet()), len(b.lineSet())))
}

func lineSetOf(text string) map[string]bool {
	return slice.Set(slice.Map(slices.Collect(strings.Lines(text)), strings.TrimSpace))
}
