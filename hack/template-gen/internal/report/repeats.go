package report

import (
	"cmp"
	"fmt"

	"github.com/template-gen/template-gen/hack/template-gen/internal/manifest/diff"
	"github.com/template-gen/template-gen/hack/template-gen/internal/support/slice"
)

// repeatLines shows a repeated change once, and then where it was made, with one line for each kind and field.
func repeatLines(repeat *diff.Repeat) []string {
	type field struct{ kind, path string }
	var order []field
	places := map[field][]diff.Place{}
	for _, place := range repeat.Places {
		key := field{place.ID.Kind, place.Path}
		if places[key] == nil {
			order = append(order, key)
		}
		places[key] = append(places[key], place)
	}
	title := fmt.Sprintf("~ the same change in %d places", len(repeat.Places))
	if repeat.Partly {
		title += ", as part of the value"
	}
	lines := append([]string{title}, indented("  ", shortened(fieldLines(repeat.Field), longestField))...)
	return append(lines, shortened(slice.Map(order, func(key field) string {
		objects := places[key][0].ID.String()
		if n := len(places[key]); n > 1 {
			objects = fmt.Sprintf("%d %s objects", n, key.kind)
		}
		return fmt.Sprintf("  at %s of %s", cmp.Or(key.path, "the top level"), objects)
	}), longestField)...)
}
