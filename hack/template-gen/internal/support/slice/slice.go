// Package slice has the functions that the standard package slices lacks. None changes its argument.
package slice

import (
	"cmp"
	"slices"
)

// Filter returns the items for which keep is true, in a new slice.
func Filter[S ~[]E, E any](items S, keep func(E) bool) S {
	return Without(items, func(item E) bool { return !keep(item) })
}

// Without returns the items for which drop is false, in a new slice.
func Without[S ~[]E, E any](items S, drop func(E) bool) S {
	return slices.DeleteFunc(slices.Clone(items), drop)
}

// Map returns what convert makes of each item. The result is never nil, so JSON writes it as a list.
func Map[In, Out any](items []In, convert func(In) Out) []Out {
	converted := make([]Out, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// FlatMap joins the lists that expand makes of each item.
func FlatMap[In, Out any](items []In, expand func(In) []Out) (joined []Out) {
	for _, item := range items {
		joined = append(joined, expand(item)...)
	}
	return joined
}

// Find returns the first item that matches, or else the zero value.
func Find[E any](items []E, matches func(E) bool) (found E) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		found = items[i]
	}
	return found
}

// All reports whether every item matches.
func All[E any](items []E, matches func(E) bool) bool {
	return !slices.ContainsFunc(items, func(item E) bool { return !matches(item) })
}

// Count is the number of items that match.
func Count[E any](items []E, matches func(E) bool) int { return len(Filter(items, matches)) }

// Sum adds up the size of each item.
func Sum[E any](items []E, size func(E) int) (total int) {
	for _, item := range items {
		total += size(item)
	}
	return total
}

// Unique returns the items sorted, each once.
func Unique[E cmp.Ordered](items []E) []E { return slices.Compact(slices.Sorted(slices.Values(items))) }

// Set returns a map that is true for each item.
func Set[E comparable](items []E) map[E]bool {
	set := make(map[E]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// GroupBy sorts items into groups by a key, in the order in which the keys first occur.
func GroupBy[E any, K comparable](items []E, keyOf func(E) K) (groups [][]E) {
	index := map[K]int{}
	for _, item := range items {
		key := keyOf(item)
		if _, seen := index[key]; !seen {
			index[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], item)
	}
	return groups
}
