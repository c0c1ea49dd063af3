package slice

import "slices"

// Every reports whether something holds for all items. It does if there are none.
func Every[E any](items []E, holds func(E) bool) bool {
	return !slices.ContainsFunc(items, func(item E) bool { return !holds(item) })
}
