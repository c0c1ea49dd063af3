package page

import (
	"slices"

	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// shared is the variables, or the addons, that the page lists once for several flavors.
type shared[T comparable] struct {
	ofAll  []T
	ofMost []T // of more than half of the flavors, so that one odd flavor does not make the others repeat them
}

// findShared takes a list for each flavor.
func findShared[T comparable](lists [][]T, compare func(a, b T) int) (s shared[T]) {
	const fewestForMost = 3
	all := slices.Concat(lists...)
	slices.SortStableFunc(all, compare)
	for _, same := range slice.GroupBy(all, func(item T) T { return item }) {
		if len(same) == len(lists) {
			s.ofAll = append(s.ofAll, same[0])
		} else if len(same) > len(lists)/2 && len(same) >= fewestForMost {
			s.ofMost = append(s.ofMost, same[0])
		}
	}
	return s
}

// difference is how one flavor differs from what is shared.
type difference[T comparable] struct {
	own     []T
	lacking []T // of what most flavors have
	// standsApart is set if the flavor lacks so much that own has all but what every flavor has, and lacking is empty.
	standsApart bool
}

// differenceOf compares a flavor's list. overrides says whether an item of its own takes the place of a shared one.
func (s shared[T]) differenceOf(list []T, overrides func(own, shared T) bool) difference[T] {
	beyondAll := without(list, s.ofAll)
	d := difference[T]{own: without(beyondAll, s.ofMost)}
	d.lacking = slice.Filter(without(s.ofMost, list), func(item T) bool {
		return !slices.ContainsFunc(d.own, func(own T) bool { return overrides(own, item) })
	})
	const namesPerRow = 2 // a row takes more room than a name in a sentence
	if had := len(beyondAll) - len(d.own); len(d.lacking) > max(1, had)*namesPerRow {
		return difference[T]{own: beyondAll, standsApart: true}
	}
	return d
}

func without[T comparable](items, unwanted []T) []T {
	return slice.Filter(items, func(item T) bool { return !slices.Contains(unwanted, item) })
}
