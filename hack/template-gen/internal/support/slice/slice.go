// Package slice has the two functions that the standard package slices lacks.
package slice

import "slices"

// Filter returns the items for which keep is true, in a new slice.
func Filter[S ~[]E, E any](items S, keep func(E) bool) S {
	return slices.DeleteFunc(slices.Clone(items), func(item E) bool { return !keep(item) })
}

// Map returns what convert makes of each item. The result is never nil, so JSON writes it as a list.
func Map[In, Out any](items []In, convert func(In) Out) []Out {
	converted := make([]Out, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
